import { PROVIDER_FAULTS, PROVIDER_POSITIONS, sufferProviderFault } from '../support/faults-provider.js';
import { rotatingCases } from '../support/faults-review.js';

test.concurrent.each(rotatingCases(PROVIDER_FAULTS, PROVIDER_POSITIONS))('%s at %s, %s', sufferProviderFault);
