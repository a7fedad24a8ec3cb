import { GITHUB_FAULTS, GITHUB_POSITIONS, sufferGitHubFault, sufferPush } from '../support/faults-github.js';
import { everyCase } from '../support/faults-review.js';

test.each(everyCase(GITHUB_FAULTS, GITHUB_POSITIONS))('%s at %s, %s', sufferGitHubFault);

test.each(Object.keys(GITHUB_POSITIONS))('a push at %s', sufferPush);
