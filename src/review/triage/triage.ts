import { inStage } from '../../domain/usage.js';
import { Conversation } from '../ask/conversation.js';
import { LookUps } from '../ask/look-ups.js';
import { changePrompt } from '../ask/prompt.js';
import { RepositoryView } from '../ask/repository-view.js';
import type { Reviewer } from '../ask/reviewer.js';
import { backedBy, sameLine, type Candidate } from '../candidate.js';
import { withCauses } from '../causes.js';
import { decide, isOpen, isUpheld, type Terms } from '../decide.js';
import type { Found } from '../find/find.js';
import type { CallResult, ToolCall } from '../ports/model.js';
import type { UnitReview } from '../unit.js';
import { readTriage, SUBMIT_TRIAGE, type TriageAnswer } from './answer.js';
import { triagePrompt } from './prompt.js';

/** Lines either side of a candidate that names nothing to search for. */
const SURROUNDINGS = 150;

/**
 * The second reading, of the candidates that code could not settle and of the findings beside them. In the mode `self`
 * it goes on in the finder's conversation; otherwise a fresh reader takes over.
 */
export async function triage(
  { conversation, ...review }: Found,
  reviewer: Reviewer,
  terms: Terms,
): Promise<UnitReview> {
  const { unit, setback, candidates } = review;
  const open = candidates.filter((candidate) => candidate.placement !== 'none' && isOpen(candidate, terms));
  // Triage cannot refute these. It may say that an earlier one is cured, or that another candidate only repeats one.
  const beside = candidates.filter(
    (candidate) =>
      isUpheld(decide(candidate, terms)) &&
      (candidate.earlier !== undefined || open.some(({ location }) => sameLine(location, candidate.location))),
  );
  const asked = [...open, ...beside];
  const others = candidates.filter((candidate) => !asked.includes(candidate));
  if (setback)
    return { ...review, candidates: [...asked.map((one) => ({ ...one, undecided: setback.message })), ...others] };
  if (asked.every((candidate) => decide(candidate, terms).kind === 'dismissed')) return review;

  // Only the model's own look-ups cost a round trip each, so only those are counted.
  const ours = new LookUps(reviewer.view, unit.id, { ...reviewer.limits, lookup_calls: Infinity });
  const theirs = new LookUps(reviewer.view, unit.id, reviewer.limits);
  const evidence = await gatherEvidence(asked, ours);

  const task = triagePrompt(
    asked,
    evidence.map((result) => (result?.isError === false ? result.text : null)),
  );
  const finder = unit.mode === 'self' ? conversation : null;
  const response = await (finder ?? new Conversation(reviewer)).ask({
    text: finder ? task : `${changePrompt(unit, reviewer)}\n\n${task}`,
    answerTool: SUBMIT_TRIAGE,
    effort: reviewer.reviewEffort,
    read: (input) => readTriage(input, asked, unit, reviewer.rubric),
    lookUp: (call) => theirs.serve(call),
  });

  const answers = new Map(response.values.flatMap((attempt) => [...attempt]));
  const assessed = asked.map((candidate, index) => ({
    ...(evidence[index]?.isError === false ? backedBy(candidate, 'look-up') : candidate),
    triage: answers.get(index),
    undecided: answers.has(index)
      ? whyNoEvidence(evidence[index], reviewer.view)
      : `The second reading failed. ${response.setback?.message ?? ''}`,
  }));
  return {
    ...review,
    candidates: [...withCauses(assessed, sameCause(assessed, answers)), ...others],
    lookups: [...review.lookups, ...ours.served, ...theirs.served],
    calls: [...review.calls, ...inStage('triage', response.calls)],
    setback: response.setback?.kind === 'pending' ? response.setback : null,
  };
}

/** A candidate about code that the unit does not show gets its look-up here, so that it cannot go without one. */
async function gatherEvidence(candidates: readonly Candidate[], lookUps: LookUps): Promise<(CallResult | null)[]> {
  const byQuery = new Map<string, CallResult | null>();
  const evidence: (CallResult | null)[] = [];
  for (const candidate of candidates) {
    const call = lookUpFor(candidate);
    const query = JSON.stringify(call);
    const earlier = byQuery.get(query);
    if (call && !byQuery.has(query)) byQuery.set(query, await lookUps.serve(call));
    evidence.push(
      earlier ? { ...earlier, text: '(The same as for a candidate above.)' } : (byQuery.get(query) ?? null),
    );
  }
  return evidence;
}

function lookUpFor({ lookFor = null, placement, location: { file, line } }: Candidate): ToolCall | null {
  if (lookFor === null && placement === 'diff') return null;
  const [text = ''] = (lookFor ?? '').trim().split(/[\r\n]/, 1);
  const around = { path: file, from_line: line - SURROUNDINGS, to_line: line + SURROUNDINGS };
  return text === ''
    ? { id: '', name: 'read_file', input: around }
    : { id: '', name: 'search', input: { text, path: '', skip: 0 } };
}

/** Nothing went wrong if there was no whole tree to look in. */
function whyNoEvidence(result: CallResult | null | undefined, view: RepositoryView | null): string | undefined {
  if (!view || (result && view.partial)) return undefined;
  return result
    ? 'It depends on code outside the change, and looking that up failed. Run the review again, with a checkout if it had none.'
    : 'It depends on code outside the change, and the limit on reading that was reached. Raise limits.lookup-bytes.';
}

/** Groups the candidates by where `duplicate_of` leads, with that one first. A circle ends at its lowest index. */
function sameCause(candidates: readonly Candidate[], answers: ReadonlyMap<number, TriageAnswer>): Candidate[][] {
  const rootOf = (index: number, path: number[]): number => {
    if (path.includes(index)) return Math.min(...path.slice(path.indexOf(index)));
    const next = answers.get(index)?.original ?? null;
    return next === null ? index : rootOf(next, [...path, index]);
  };
  const roots = candidates.map((_, index) => rootOf(index, []));
  return candidates.flatMap((root, at) =>
    roots[at] === at ? [[root, ...candidates.filter((_, index) => index !== at && roots[index] === at)]] : [],
  );
}
