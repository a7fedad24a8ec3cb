import { fence, quoted, visible } from '../ask/listing.js';
import type { Candidate } from '../candidate.js';
import { candidateId, SUBMIT_TRIAGE } from './answer.js';

const TRIAGE = `# Your task: triage

Read the candidates below as the author's most sceptical colleague. Every one that you let through interrupts the author, and a reviewer that interrupts for little gets switched off. Most wrong comments are true but not worth making. Decide each candidate on the code, not on how sure it sounds.

"truth": first try to refute it. Look for the guard, the caller, the type or the convention that makes it harmless.
- "confirmed": you followed a trigger that can really occur to the consequence.
- "unproven": it depends on something that you could not establish.
- "pre_existing": it was just as wrong before, and the change neither worsens it nor makes it newly reachable.
- "refuted": the code does not do that, the trigger cannot occur, or the behaviour is the very purpose of the change. A pattern that is dangerous elsewhere but gets only trusted input here is refuted.
- "fixed": only for a finding of an earlier review, when you can point to the code that now cures it. If its line was edited, judge the line as it is now.

"duplicate_of": if this and another candidate, an earlier finding included, come from one mistake, name the one that states it best; otherwise null. The same slip on several lines or paths is one mistake, and so are a defect and the test or the name that was bent to fit it. Two mistakes on one line are not.

"rule_id": the rule whose bar it really meets. A high rule blocks the merge, so hold it to its wording.

"harm": "exploit" if an attacker gains something, "data_loss" if stored data is lost or corrupted, otherwise "other".

"fix_at_once": would the author, on reading this, change the code before merging, without argument? Yes for a plain slip, however small its effect: in ordinary use the new code does not do what they evidently meant it to. Otherwise ask what happens if it is merged as it is. Yes if someone will meet the mistake and it will have to be put right in a later commit. No if it takes two unusual conditions at once, or an input that nothing in the project is shown to produce or promise to accept. No if the remedy only makes sound code sturdier, faster or better tested. No also for a trade-off that the author evidently chose, and for what the surrounding code does in the same way. A comment that admits or postpones a defect is no reason to say no.

"fix": if replacing just the cited lines cures it completely, the new lines with their indentation, or "" to delete them; otherwise null.`;

/** `evidence` has the fenced result of the look-up that a candidate must rest on, at the candidate's index. */
export function triagePrompt(candidates: readonly Candidate[], evidence: readonly (string | null)[] = []): string {
  const listed = candidates.map((candidate, index) =>
    [
      `## ${candidateId(index)}: filed under ${candidate.rule_id} by ${finders(candidate)}`,
      describeCandidate(candidate),
      ...(evidence[index] ? ['Looked up for this candidate:', evidence[index]] : []),
    ].join('\n'),
  );
  return [TRIAGE, ...listed, `Call ${SUBMIT_TRIAGE} with one decision for each candidate.`].join('\n\n');
}

function finders({ backed_by, earlier }: Candidate): string {
  if (earlier) return 'an earlier review';
  if (backed_by.includes('check')) return "one of the team's own tools, whose rules the team has chosen to keep";
  if (!backed_by.includes('model')) return 'a pattern, which knows nothing of where the data comes from';
  return backed_by.includes('detector') ? 'a reviewer, and a pattern matches the line' : 'a reviewer';
}

export function describeCandidate({
  location: { file, side, line, end_line },
  quote,
  reason,
  earlier,
}: Candidate): string {
  const lines = end_line === null ? `line ${line}` : `lines ${line} to ${end_line}`;
  const before = earlier?.edited ? `\nWhen this was found, the line read: ${visible(earlier.listed.quote.trim())}` : '';
  return fence(`${quoted(file)}, ${side} ${lines}: ${visible(quote.trim())}${before}\n${reason}`);
}
