import { inStage } from '../../domain/usage.js';
import { Conversation } from '../ask/conversation.js';
import { LookUps } from '../ask/look-ups.js';
import { changePrompt } from '../ask/prompt.js';
import type { Brief, Reviewer } from '../ask/reviewer.js';
import { divide } from '../plan/pack.js';
import type { Unit, UnitReview } from '../unit.js';
import { combineAttempts, readReview, SUBMIT_REVIEW } from './answer.js';

const TASK = `# Your task: find

Read this change as the engineer who will be called when it breaks, and raise every concrete defect that it brings, large or small. A second reading checks and scores what you raise, so a doubtful candidate costs little, while one that you keep to yourself is lost. Only a wish, a matter of taste or a missing test is not worth raising. A large change often has several defects that have nothing to do with each other, and many changes have none.

Leave the rubric aside until you have finished reading.

1. Work out what the change is meant to do, and follow each thing that it promises from where it starts to where it takes effect. Is every piece there and connected?
2. Go through the changed lines of every file, to the last, including tests, templates, queries and configuration. Most defects are small and local: the wrong variable or argument, an inverted test, a bound that is off, a name or key that differs from its definition, a value that may be absent, an error or result that is dropped, a copied block that was not fully adapted. Read what each line says, not what it was surely meant to say.
3. For what was removed, rewritten or moved, compare old and new: which check, case or effect did the old code have that the new code lacks?
4. Look outward: callers and other implementations of what changed, places that must agree with it, data that is already stored. Who can reach the new code, and with what? What happens on the second call, on two at once, and on a failure half way?

For each defect:
- Cite the one line shown above that is most at fault, preferably an added or removed one, and quote it exactly. If the harm appears elsewhere, cite the edit that causes it and name the other place in the reason. Only if no edit can be singled out, cite the unchanged line that now fails, by its path.
- Write the reason for the author: what triggers it, what then happens, what to do. One defect goes in one entry. If the same slip is made in several places, report it once and name them all.
- File it under the rule that fits best. Set "code" if it is exactly of one of the kinds listed, otherwise "other".
- If it rests on something in this repository being missing, unused or different from what is shown, set "look_for" to the name that would settle it, and that name is searched for. What you know of a language, a platform or a well-known library needs no look-up.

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
