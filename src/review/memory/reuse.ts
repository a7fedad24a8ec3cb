import { linesOf, positionOf, type DiffLine, type FileChange } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { sha256 } from '../../domain/hash.js';
import { scopeOfFile, type Policy } from '../../domain/policy.js';
import { repeatLookUps } from '../ask/look-ups.js';
import type { Reviewer } from '../ask/reviewer.js';
import type { Candidate } from '../candidate.js';
import { decide, isOpen, isSameDefect, type Terms } from '../decide.js';
import { declaredIn, namesIn, stemOf } from '../names.js';
import type { Recalled } from '../ports/earlier.js';
import { pathsOf, type RuleAnswer, type UnitReview } from '../unit.js';
import type { Memory } from './memory.js';
import { filesOf, holds, passagesOf, type Passage } from './passages.js';
import type { Seen } from './seen.js';
import { follow, followOutside } from './trace.js';

type RememberedUnit = Memory['units'][number];

/** 66 bits. The salt is new with every answer, so nobody can prepare two passages that share a mark. */
const MARK_CHARS = 11;

/** A name that more passages than this use is too common to say which of them depend on it. */
const MOST_USERS = 5;

/**
 * Divides the change into what earlier answers still cover and what must be asked about: whatever a push has changed,
 * and whatever depends on that. `known` is what the scan raised, with the earlier findings.
 */
export async function reuseAnswers(
  { units, salt }: Memory,
  files: readonly FileChange[],
  known: readonly Candidate[],
  seen: Seen,
  reviewer: Reviewer,
  terms: Terms,
): Promise<Recalled> {
  if (units.length === 0) return { known: [...known], reused: [], unanswered: [...files] };
  const byPath = new Map(files.map((file) => [file.path, passagesOf(file, reviewer)]));
  const passages = [...byPath.values()].flat();
  const at = (location: Location) => byPath.get(location.file)?.find((passage) => holds(passage, location));

  const answers = units.map((unit) => ({ unit, ...match(unit, byPath, salt, reviewer.policy) }));
  const answered = new Map(answers.flatMap((answer) => answer.kept.map((passage) => [passage, answer])));
  const pushed = passages.filter((passage) => !answered.has(passage));
  const pushedPaths = new Set(pushed.map(({ file }) => file.path));
  const askAgain = (stale: readonly (Passage | undefined)[]) => {
    for (const passage of stale) if (passage) answered.delete(passage);
  };

  // What a push takes out of the change shows nowhere, so what stood beside it is read again.
  const left = answers.flatMap(({ unit }) => unit.files.filter((path) => !byPath.has(path)));
  const wasMoved = (path: string) =>
    pushed.some(({ file }) => file.oldPath === path || stemOf(file.path) === stemOf(path));
  for (const { unit, kept, shrunk } of answers) {
    askAgain(shrunk.filter((path) => !pushedPaths.has(path)).flatMap((path) => byPath.get(path) ?? []));
    if (unit.files.some((path) => !byPath.has(path) && !wasMoved(path))) askAgain(kept);
  }

  // So is whatever uses a name that the push declares.
  const written = pushed.flatMap(({ file, lines }) => lines.filter((line) => !seen.line(file, positionOf(line))));
  const used = passages.map(({ lines }) => namesIn(lines.map(({ text }) => text).join('\n')));
  for (const name of new Set([...declaredIn(written.map(({ text }) => text)), ...left.map(stemOf)])) {
    const users = passages.filter((_, index) => used[index]?.has(name));
    if (users.length <= MOST_USERS) askAgain(users);
  }

  // A look-up that reads differently ends an answer, unless it is the push that shows in it, which is reviewed now.
  const findings = known.filter((candidate) => candidate.earlier && decide(candidate, terms).kind === 'finding');
  // A cure may lie far from the line that it cures, and the diff shows nothing when a push takes it back.
  const cured = known.flatMap((candidate) => {
    const { earlier, location, quote, reason } = candidate;
    const passage = byPath.get(location.file)?.find(({ lines }) => lines.some(({ text }) => text === quote));
    return earlier?.gone !== undefined && passage
      ? { ...candidate, reason: `${reason}\n${earlier.gone}`, passage }
      : [];
  });
  const watched = [...findings.map((finding) => ({ ...finding, passage: at(finding.location) })), ...cured];
  const lookups = new Map<RememberedUnit, RememberedUnit['lookups']>();
  for (const { unit, kept } of answers.filter(({ kept }) => kept.some((passage) => answered.has(passage)))) {
    const repeated = await repeatLookUps(unit.lookups, reviewer.view);
    const changed = repeated.filter(({ sha256 }, index) => sha256 !== unit.lookups[index]?.sha256);
    lookups.set(unit, repeated);
    if (changed.some(({ paths }) => !paths.some((path) => pushedPaths.has(path)))) askAgain(kept);
    else if (changed.length > 0)
      askAgain(watched.map(({ passage }) => passage).filter((one) => one && kept.includes(one)));
  }

  // A finding is looked at again if the push may have cured it, or undone its cure.
  const context = pushed.flatMap(({ hunk, lines }) => [hunk?.heading ?? '', ...lines.map(({ text }) => text)]);
  const names = new Set([...declaredIn(context), ...[...pushedPaths].map(stemOf)]);
  for (const { location, quote, reason, placement, earlier, passage } of watched) {
    const named = [...namesIn(`${quote}\n${reason}`)].some((name) => names.has(name));
    const touched = [location, ...(earlier?.edits ?? [])].some(({ file }) => pushedPaths.has(file));
    if (left.length > 0 || touched || named) askAgain([passage]);
    if (left.length > 0 && placement === 'file' && answered.size === passages.length) askAgain(passages.slice(0, 1));
  }

  // What the scan raises for the first time needs its triage.
  const judged = answers.flatMap(({ unit }) =>
    unit.candidates.flatMap((candidate): Candidate | [] => {
      const now = follow(candidate, files, seen);
      return now && !now.edited ? { ...candidate, ...now } : [];
    }),
  );
  const open = known.filter((candidate) => isOpen(candidate, terms));
  askAgain(
    open.filter((one) => !judged.some((old) => isSameDefect(one, old, terms))).map(({ location }) => at(location)),
  );

  // Nothing says which part of a unit an abstention was about.
  for (const { unit, kept, shrunk } of answers)
    if (unit.abstentions.length > 0 && (shrunk.length > 0 || kept.some((passage) => !answered.has(passage))))
      askAgain(kept);

  const unanswered = filesOf(passages.filter((passage) => !answered.has(passage)));
  const askedPaths = pathsOf({ files: unanswered });
  // A unit of this run is named for its files, and may have the same.
  const idOf = ({ id, files }: RememberedUnit) =>
    id.includes('~') || !files.some((path) => askedPaths.includes(path)) ? id : `${id}~${salt.slice(0, 4)}`;
  const unitAt = ({ location, placement, earlier }: Candidate) => {
    const passage = placement === 'diff' && earlier?.gone === undefined ? at(location) : undefined;
    return passage && answered.get(passage)?.unit;
  };
  // Any part of a unit may be the cause of what it raised outside the diff, which lasts while the whole answer does.
  const outside: Candidate[] = [];
  for (const { unit, kept, shrunk } of answers) {
    if (kept.length === 0 || shrunk.length > 0 || kept.some((passage) => !answered.has(passage))) continue;
    for (const candidate of unit.candidates.filter((one) => one.placement === 'file' && !follow(one, files, seen))) {
      const now = followOutside(candidate, (await reviewer.view?.linesOf(candidate.location.file)) ?? []);
      if (now) outside.push({ ...candidate, ...now, unit: idOf(unit) });
    }
  }
  const inside = [...known.filter((one) => !open.includes(one) || !unitAt(one)), ...judged.filter(unitAt)].map(
    (candidate) => {
      const unit = (candidate.earlier || judged.includes(candidate)) && unitAt(candidate);
      return unit ? { ...candidate, unit: idOf(unit) } : candidate;
    },
  );
  return {
    unanswered,
    known: [...inside, ...outside],
    reused: answers.flatMap((answer) => {
      const covered = filesOf(answer.kept.filter((passage) => answered.get(passage) === answer));
      const unit = { ...answer.unit, id: idOf(answer.unit), lookups: lookups.get(answer.unit) ?? [] };
      return covered.length === 0 ? [] : asReview(unit, covered, reviewer);
    }),
  };
}

/** The passages that a remembered unit answered, and its files that have lost one. A stricter review serves too. */
function match(unit: RememberedUnit, byPath: ReadonlyMap<string, Passage[]>, salt: string, policy: Policy) {
  const now = unit.files.map((path) =>
    (byPath.get(path) ?? []).filter(
      ({ file }) => unit.mode === 'separate' || scopeOfFile(policy, file).mode !== 'separate',
    ),
  );
  if (unit.key === keyOf(now.flat())) return { kept: now.flat(), shrunk: [] };

  const parts = unit.files.map((path, index) => {
    const marks = new Set(unit.passages[index]?.match(new RegExp(`.{${MARK_CHARS}}`, 'g')));
    const kept = (now[index] ?? []).filter((passage) => marks.has(markOf(passage, salt)));
    return { path, kept, shrunk: kept.length < marks.size };
  });
  return { kept: parts.flatMap(({ kept }) => kept), shrunk: parts.flatMap(({ path, shrunk }) => (shrunk ? path : [])) };
}

function asReview(
  { id, mode, abstentions, lookups, warnings, summary }: RememberedUnit,
  files: FileChange[],
  { rubric, policy }: Reviewer,
): UnitReview {
  const answerOf = (ruleId: string): RuleAnswer => {
    const missing = abstentions.find(({ rule_id }) => rule_id === ruleId)?.missing;
    return missing === undefined ? { kind: 'answered' } : { kind: 'abstained', missing };
  };
  return {
    unit: { id, files, mode, rulesOff: files[0] ? scopeOfFile(policy, files[0]).rulesOff : [] },
    reused: true,
    rules: new Map(rubric.map((rule) => [rule.id, answerOf(rule.id)])),
    candidates: [],
    lookups: lookups.map((lookup) => ({ ...lookup, unit: id })),
    calls: [],
    setback: null,
    warnings,
    summary,
  };
}

/** The passages that units without a gap have answered, under the unit that holds the first line of each. */
export function answeredPassages(
  sound: readonly UnitReview[],
  files: readonly FileChange[],
  reviewer: Reviewer,
  salt: string,
): Pick<RememberedUnit, 'key' | 'files' | 'passages'>[] {
  const holders = new Map<DiffLine | string, number>();
  for (const [index, { unit }] of sound.entries())
    for (const file of unit.files)
      for (const part of file.hunks.length > 0 ? linesOf(file) : [file.path]) holders.set(part, index);

  const held = sound.map(() => new Map<string, Passage[]>());
  for (const passage of files.flatMap((file) => passagesOf(file, reviewer))) {
    const { file, lines } = passage;
    const byPath = lines.every((line) => holders.has(line)) && held[holders.get(lines[0] ?? file.path) ?? -1];
    if (byPath) byPath.set(file.path, [...(byPath.get(file.path) ?? []), passage]);
  }
  return held.map((byPath) => ({
    key: keyOf([...byPath.values()].flat()),
    files: [...byPath.keys()],
    passages: [...byPath.values()].map((own) => own.map((passage) => markOf(passage, salt)).join('')),
  }));
}

function keyOf(passages: readonly Passage[]): string {
  return sha256(passages.map(({ digest }) => digest).join()).slice(0, 32);
}

function markOf({ digest }: Passage, salt: string): string {
  return Buffer.from(sha256(`${salt} ${digest}`), 'hex')
    .toString('base64url')
    .slice(0, MARK_CHARS);
}
