import type { Description } from '../../domain/change.js';
import type { Policy } from '../../domain/policy.js';
import { fence } from '../fence.js';
import { labelOf, listFile } from '../listing.js';
import type { Unit } from '../plan.js';
import { unitGuidance } from './guidance.js';

/** What every reader of a unit is told about its surroundings. */
export interface Background {
  description: Description | null;
  hasRepository: boolean;
  policy: Policy;
}

const WITH_REPOSITORY =
  'You can read and search the repository as it is after the change. Look up what a judgement depends on, several things in one turn, and nothing else.';
const WITHOUT_REPOSITORY =
  'There is no repository to look in. Assume that code you cannot see exists and does what its name says.';

export function changePrompt(unit: Unit, { description, hasRepository, policy }: Background): string {
  return [
    ...unitGuidance(unit, policy),
    ...(description ? ["# The author's description", fence(`${description.title}\n\n${description.body}`.trim())] : []),
    '# The change',
    fence(unit.files.map((file, index) => listFile(file, labelOf(index))).join('\n\n')),
    hasRepository ? WITH_REPOSITORY : WITHOUT_REPOSITORY,
  ].join('\n\n');
}
