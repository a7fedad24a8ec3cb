import { GITHUB_FAULTS, GITHUB_POSITIONS, sufferGitHubFault, sufferPush } from '../support/faults-github.js';
import { rotatingCases } from '../support/faults-review.js';

test.concurrent.each(rotatingCases(GITHUB_FAULTS, GITHUB_POSITIONS))('%s at %s, %s', sufferGitHubFault);

test.concurrent('a push while the inline comments are posted', () => sufferPush('the inline comments'));
