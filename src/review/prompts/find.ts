import { changePrompt, type Background } from '../ask/prompt.js';
import { SUBMIT_REVIEW } from '../ask/tools.js';
import type { Unit } from '../plan/pack.js';

const TASK = `# Your task: find

Collect every concrete defect that this change introduces or exposes, large or small. A second reading will weigh them, so do not hold one back for being minor or uncertain; but a wish, a matter of taste or a missing test is not a defect. Many changes have none.

Work out what the change is meant to do, then compare the old behaviour with the new: for each edit, which inputs, callers and states now take another path, and is that path right for all of them? Sweep every file for security and for loss of stored data.

For each defect:
- Cite the one line shown above that is most at fault, preferably an added or removed one, and quote it exactly. If the harm appears elsewhere, cite the edit that causes it and name the other place in the reason.
- Write the reason for the author: what triggers it, what then happens, what to do. If the same slip is made in several places, report it once and name them all.
- Set "code" if the defect is exactly of one of the kinds listed, otherwise "other".
- If the claim is that something is missing, undefined or unused, or that code not shown breaks, set "look_for" to the name that would settle it. The repository is searched for that name before the claim can stand.
- "certainty" is "certain" if you traced it and the code leaves no other reading, "likely" if it rests on one reasonable assumption, and otherwise "possible".

Then answer every rule: "fail" if you filed a defect under it, otherwise "pass", also when the rule does not apply. Use "insufficient_context" only for a specific suspicion about a specific line that you cannot settle, and say in "missing" what would settle it. Not having seen the rest of the code is no reason to abstain.

Call ${SUBMIT_REVIEW}.`;

export function findPrompt(unit: Unit, background: Background): string {
  return `${changePrompt(unit, background)}\n\n${TASK}`;
}
