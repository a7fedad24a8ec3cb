import { inStage } from '../../domain/usage.js';
import { Conversation } from '../ask/conversation.js';
import { LookUps } from '../ask/look-ups.js';
import { changePrompt } from '../ask/prompt.js';
import type { Brief, Reviewer } from '../ask/reviewer.js';
import { divide } from '../plan/pack.js';
import type { Unit, UnitReview } from '../unit.js';
import { combineAttempts, readReview, SUBMIT_REVIEW } from './answer.js';

const TASK = `# Your task: find

Collect every concrete defect that this change introduces or exposes, large or small. A second reading will weigh them, so do not hold one back for being minor or uncertain; but a wish, a matter of taste or a missing test is not a defect. Many changes have none.

Work out what the change is meant to do, then compare the old behaviour with the new: for each edit, which inputs, callers and states now take another path, and is that path right for all of them? Sweep every file for security and for loss of stored data.

For each defect:
- Cite the one line shown above that is most at fault, preferably an added or removed one, and quote it exactly. If the harm appears elsewhere, cite the edit that causes it and name the other place in the reason. Only if no edit can be singled out, cite the unchanged line that now fails, by its path.
- Write the reason for the author: what triggers it, what then happens, what to do. If the same slip is made in several places, report it once and name them all.
- Set "code" if the defect is exactly of one of the kinds listed, otherwise "other".
- If the claim is that something is missing, undefined or unused, or that code not shown breaks, set "look_for" to the name that would settle it. The repository is searched for that name before the claim can stand.
- "certainty" is "certain" if you traced it and the code leaves no other reading, "likely" if it rests on one reasonable assumption, and otherwise "possible".

Then answer every rule: "fail" if you filed a defect under it, otherwise "pass", also when the rule does not apply. Use "insufficient_context" only for a specific suspicion about a specific line that you cannot settle, and say in "missing" what would settle it. Not having seen the rest of the code is no reason to abstain.

Call ${SUBMIT_REVIEW}.`;

export function findPrompt(unit: Unit, brief: Brief): string {
  return `${changePrompt(unit, brief)}\n\n${TASK}`;
}

/** `conversation` is for triage to go on in. It is null if it ended badly, since that is not built upon. */
export type Found = UnitReview & { conversation: Conversation | null };

/** The first reading. A unit that is too large for the model is divided once, and gives a result for each part. */
export async function find(unit: Unit, reviewer: Reviewer, mayDivide = true): Promise<Found[]> {
  const conversation = new Conversation(reviewer);
  const lookUps = new LookUps(reviewer.view, unit.id, reviewer.limits);
  const { values, calls, setback } = await conversation.ask({
    text: findPrompt(unit, reviewer),
    answerTool: SUBMIT_REVIEW,
    effort: reviewer.draftEffort,
    read: (input) => readReview(input, unit, reviewer.rubric, reviewer.view),
    lookUp: (call) => lookUps.serve(call),
  });
  const answer = combineAttempts(setback?.kind === 'pending' ? [] : values);
  const found: Found = {
    unit,
    reused: false,
    ...answer,
    lookups: lookUps.served,
    calls: inStage('find', calls),
    setback: answer.rules.size === 0 ? setback : null,
    conversation: setback ? null : conversation,
  };

  const parts = found.setback?.kind === 'too-large' && mayDivide ? divide(unit) : [];
  if (parts.length < 2) return [found];
  const results: Found[] = [];
  for (const part of parts) results.push(...(await find(part, reviewer, false)));
  return results.map((result, index) =>
    index === 0 ? { ...result, calls: [...found.calls, ...result.calls] } : result,
  );
}
