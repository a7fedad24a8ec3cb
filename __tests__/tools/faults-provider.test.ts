import { PROVIDER_FAULTS, PROVIDER_POSITIONS, sufferProviderFault } from '../support/faults-provider.js';
import { everyCase } from '../support/faults-review.js';

test.each(everyCase(PROVIDER_FAULTS, PROVIDER_POSITIONS))('%s at %s, %s', sufferProviderFault);
