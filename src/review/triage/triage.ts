import { inStage } from '../../domain/usage.js';
import { Conversation } from '../ask/conversation.js';
import { LookUps } from '../ask/look-ups.js';
import { changePrompt } from '../ask/prompt.js';
import type { Reviewer } from '../ask/reviewer.js';
import { backedBy, type Candidate } from '../candidate.js';
import { decide, isOpen, type Terms } from '../decide.js';
import type { Found } from '../find/find.js';
import type { UnitReview } from '../unit.js';
import { readTriage, SUBMIT_TRIAGE, type TriageAnswer } from './answer.js';
import { linkDuplicates } from './merge.js';
import { triagePrompt } from './prompt.js';

/** Lines either side of a candidate that names nothing to search for. */
const SURROUNDINGS = 150;

/**
 * The second reading, of the candidates that code could not settle and of the earlier findings beside them. In the mode
 * `self` it goes on in the finder's conversation; otherwise a fresh reader takes over.
 */
export async function triage(
  { conversation, ...review }: Found,
  reviewer: Reviewer,
  terms: Terms,
): Promise<UnitReview> {
  const { unit, setback } = review;
  const asked = review.candidates.filter((candidate) => candidate.earlier ?? isOpen(candidate, terms));
  const others = review.candidates.filter((candidate) => !asked.includes(candidate));
  if (setback)
    return { ...review, candidates: [...asked.map((one) => ({ ...one, undecided: setback.message })), ...others] };
  // A dismissed finding is shown only so that a new wording of it can be recognised.
  if (asked.every((candidate) => decide(candidate, terms).kind === 'dismissed')) return review;

  const ours = new LookUps(reviewer.view, unit.id, reviewer.limits);
  const theirs = new LookUps(reviewer.view, unit.id, reviewer.limits);
  const evidence: (string | null)[] = [];
  for (const candidate of asked) evidence.push(await lookUpFor(candidate, ours));

  const task = triagePrompt(asked, evidence);
  const finder = unit.mode === 'self' ? conversation : null;
  const response = await (finder ?? new Conversation(reviewer)).ask({
    text: finder ? task : `${changePrompt(unit, reviewer)}\n\n${task}`,
    answerTool: SUBMIT_TRIAGE,
    effort: reviewer.reviewEffort,
    read: (input) => readTriage(input, asked.length, reviewer.rubric),
    lookUp: (call) => theirs.serve(call),
  });

  const answers = new Map(response.values.flatMap((attempt) => [...attempt]));
  const assessed = asked.map((candidate, index) => ({
    ...(evidence[index] ? backedBy(candidate, 'look-up') : candidate),
    triage: answers.get(index),
    undecided: response.setback ? `Triage failed. ${response.setback.message}` : undefined,
  }));
  return {
    ...review,
    candidates: [...linkDuplicates(assessed, sameCause(assessed, answers), terms), ...others],
    lookups: [...review.lookups, ...ours.served, ...theirs.served],
    calls: [...review.calls, ...inStage('triage', response.calls)],
    setback: response.setback?.kind === 'pending' ? response.setback : null,
  };
}

/** A candidate about code that the unit does not show gets its look-up here, so that it cannot go without one. */
async function lookUpFor({ lookFor = null, location: { file, line } }: Candidate, lookUps: LookUps) {
  if (lookFor === null) return null;
  const [text = ''] = lookFor.trim().split(/[\r\n]/, 1);
  const around = { path: file, from_line: line - SURROUNDINGS, to_line: line + SURROUNDINGS };
  const call = text === '' ? { name: 'read_file', input: around } : { name: 'search', input: { text, path: '' } };
  const result = await lookUps.serve({ id: '', ...call });
  return result && !result.isError ? result.text : null;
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
