import { fence, quoted, visible } from '../ask/listing.js';
import type { Candidate } from '../candidate.js';
import { candidateId, SUBMIT_TRIAGE } from './answer.js';

const TRIAGE = `# Your task: triage

Check each candidate below against the code, and say how likely its author is to fix it. Your score decides what they are shown, so it must be neither kind nor harsh: a defect that you talk down is merged, and one that you talk up teaches them to ignore the next.

"truth": is it so? Follow the trigger to the consequence, and look for the guard, the caller or the type that would prevent it. How rare or how small it is does not count here.
- "confirmed": the trigger can occur, and nothing prevents the consequence.
- "unproven": it depends on something that you could not establish. What you know of a language, a platform or a well-known library is established.
- "pre_existing": the change leaves it exactly as wrong, and as reachable, as it was. A slip in a line that the change adds, rewrites or moves is the change's own, even if older code has the same one.
- "refuted": the code does not do that, or you can point to what prevents it, or the behaviour is the very purpose of the change. A pattern that is dangerous elsewhere but gets only trusted input here is refuted.
- "fixed": only for a finding of an earlier review, when you can point to the code that now cures it. If its line was edited, judge the line as it is now.

"duplicate_of": if this and another candidate, an earlier finding included, come from one mistake, name the one that states it best; otherwise null. The same slip on several lines or paths is one mistake, and so are a defect and the test or the name that was bent to fit it. Two mistakes on one line are not.

"rule_id": the rule whose bar it really meets. A high rule blocks the merge, so hold it to its wording.

"harm": "exploit" if you can say what an attacker gains that they did not have, "data_loss" if data that someone keeps is destroyed or corrupted for good, otherwise "other".

"edits": the smallest fix that cures it completely, with everything that it needs, such as an import. Each edit replaces whole lines that you have seen, with their indentation; to insert, replace a neighbouring line by itself and the new ones. Give none if the cure is large or needs a decision, or if the author is unlikely to want it.

"confidence": from 0 to 1, the chance that the author, shown this in review, agrees that it is a mistake and changes the code before merging. Of ten candidates that you give 0.7, seven should be fixed.
- Above 0.85: the code plainly does not do what they meant it to, and using the feature would show it. How small the slip or its effect is does not matter.
- About 0.7: wrong on a path that is not the main one but that real use will reach. An absent value, a failed call, two requests at once and a hostile caller are all real use.
- About 0.5: true, but the author could reasonably answer that it is intended, or too rare to matter.
- Below 0.3: it needs several unusual conditions at once or an input that nothing produces; or the remedy only makes sound code sturdier, faster, tidier or better tested; or it is a trade-off that they evidently chose.
A comment that admits or postpones a defect does not lower it.`;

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
