import { lineAt, linesOf, positionOf, type DiffLine, type FileChange } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { sha256 } from '../../domain/hash.js';
import { repeatLookup } from '../ask/look-ups.js';
import type { Reviewer } from '../ask/reviewer.js';
import type { Candidate } from '../candidate.js';
import { decide, isOpen, type Terms } from '../decide.js';
import { findPrompt } from '../find/find.js';
import { plan } from '../plan/plan.js';
import { triagePrompt } from '../triage/prompt.js';
import { answerTo, concerns, pathsOf, type RuleAnswer, type Unit, type UnitReview } from '../unit.js';
import type { Memory } from './memory.js';

type RememberedUnit = Memory['units'][number];

/** The units of the last run whose request, and all that they looked up, is unchanged. `open` is what the scan left to triage. */
export async function reusableUnits(
  remembered: readonly RememberedUnit[],
  files: readonly FileChange[],
  open: readonly Candidate[],
  reviewer: Reviewer,
): Promise<{ reused: UnitReview[]; unanswered: FileChange[] }> {
  const reused: UnitReview[] = [];
  const left = new Map(files.map((file) => [file.path, file]));
  // Files of an unchanged unit stay together, so that a file joining the change does not make it a new question.
  for (const paths of remembered.map((unit) => unit.files)) {
    const together = paths.flatMap((path) => left.get(path) ?? []);
    const units = plan(together, [], reviewer.policy, reviewer.limits.unit_tokens);
    const reviews = await Promise.all(units.map((unit) => reuse(unit, remembered, open, reviewer)));
    if (reviews.includes(null)) continue;
    reused.push(...reviews.filter((review) => review !== null));
    for (const path of paths) left.delete(path);
  }
  return { reused, unanswered: [...left.values()] };
}

async function reuse(
  unit: Unit,
  remembered: readonly RememberedUnit[],
  open: readonly Candidate[],
  reviewer: Reviewer,
): Promise<UnitReview | null> {
  const key = unitKey(unit, open, reviewer);
  const earlier = remembered.find((other) => other.key === key && (other.mode === 'separate' || unit.mode === 'self'));
  if (!earlier) return null;
  for (const lookup of earlier.lookups) {
    if (!reviewer.view || (await repeatLookup(reviewer.view, lookup)) !== lookup.sha256) return null;
  }

  const answerOf = (id: string): RuleAnswer => {
    const missing = earlier.abstentions.find(({ rule_id }) => rule_id === id)?.missing;
    return missing === undefined ? { kind: 'answered' } : { kind: 'abstained', missing };
  };
  const move = (location: Location) => moved(location, renumbered(unit), unit);
  return {
    unit: { ...unit, mode: earlier.mode },
    reused: true,
    rules: new Map(reviewer.rubric.map(({ id }) => [id, answerOf(id)])),
    candidates: earlier.rulings.map(({ claim, fate: kind, also_at, ...decision }) => ({
      ...claim,
      unit: unit.id,
      location: move(claim.location),
      alsoAt: also_at.map(move),
      remembered: { ...decision, kind, who: null },
    })),
    lookups: earlier.lookups.map((lookup) => ({ ...lookup, unit: unit.id })),
    calls: [],
    setback: null,
  };
}

/** Nothing for a review with any gap, which must be asked again. Earlier findings are remembered on their own. */
export function rememberUnit(review: UnitReview, open: readonly Candidate[], reviewer: Reviewer, terms: Terms) {
  const { unit, candidates, lookups } = review;
  const answers = reviewer.rubric.map(({ id }) => ({ rule_id: id, kind: 'off', ...answerTo(id, review) }));
  if (answers.some(({ kind }) => kind === 'error') || candidates.some((one) => isOpen(one, terms))) return [];
  const move = (location: Location) => moved(location, unit, renumbered(unit));
  const own = candidates.filter((candidate) => !candidate.earlier && candidate.unit === unit.id);
  return {
    key: unitKey(unit, open, reviewer),
    files: pathsOf(unit),
    mode: unit.mode,
    abstentions: answers.filter(({ kind }) => kind === 'abstained'),
    lookups,
    rulings: own.map((candidate) => {
      const decided = decide(candidate, terms);
      const claim = { ...decided, location: move(decided.location) };
      return { ...decided, fate: decided.kind, claim, also_at: decided.alsoAt?.map(move) };
    }),
  };
}

/**
 * A hash of all that a unit's reviewers are told unasked. Line numbers are left out, since a rebase moves them, and so
 * is the mode, since a stricter review serves too.
 */
function unitKey(unit: Unit, open: readonly Candidate[], reviewer: Reviewer): string {
  const { model, system, tools, draftEffort, reviewEffort } = reviewer;
  const plain = renumbered(unit);
  const scanned = open
    .filter((candidate) => concerns(unit, candidate))
    .map((candidate) => ({ ...candidate, location: moved(candidate.location, unit, plain) }));
  const asked = [
    model.id,
    system,
    tools,
    draftEffort,
    reviewEffort,
    findPrompt(plain, reviewer),
    triagePrompt(scanned),
  ];
  return sha256(JSON.stringify(asked)).slice(0, 32);
}

/** The unit with each file's lines counted from 1, so that it is the same wherever a rebase has moved them. */
function renumbered(unit: Unit): Unit {
  const files = unit.files.map((file) => {
    let count = 0;
    const next = (line: DiffLine): DiffLine => {
      count += 1;
      if (line.kind === 'added') return { ...line, newLine: count };
      return line.kind === 'removed' ? { ...line, oldLine: count } : { ...line, oldLine: count, newLine: count };
    };
    return { ...file, hunks: file.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(next) })) };
  });
  return { ...unit, files };
}

/** `from` and `to` show the same lines under different numbers. */
function moved(location: Location, from: Unit, to: Unit): Location {
  const [before, after] = [from, to].map(({ files }) => files.find(({ path }) => path === location.file));
  const numberNow = (number: number) => {
    const line = before && lineAt(before, location.side, number);
    const same = line && after && linesOf(after)[linesOf(before).indexOf(line)];
    if (!same) throw new Error(`${location.file}:${number} is not a line of its unit`);
    return positionOf(same).line;
  };
  const { line, end_line } = location;
  return { ...location, line: numberNow(line), end_line: end_line === null ? null : numberNow(end_line) };
}
