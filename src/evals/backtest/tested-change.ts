import { maskTogether } from '../../app/review-change.js';
import { lineAt, type DiffLine, type FileChange, type Side } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { clip } from '../../domain/text.js';
import type { Redactor } from '../../review/ports/detectors.js';
import { recordOf, type CaseRun, type Reviewer } from '../run-cases.js';
import { scoredChange, type MatchedCandidate, type ScoredChange } from '../scored-change.js';
import { unreadable, type BacktestCase } from './backtest-case.js';
import { dayOf } from './history.js';
import type { Inference, Label, Repair } from './labels.js';

/** A finding within this many lines of one that a fix rewrote is a catch. */
export const NEAR = 3;

const LONGEST_TITLE = 200;

const CONTEXT = 4;
const MOST_LINES = 24;
const MOST_EXCERPTS = 3;
const LONGEST_LINE = 240;

/** A revert or a fix. */
export interface LaterFix {
  sha: string;
  title: string;
  date: string;
  /** The lines of the change that it rewrote. Null for a revert. */
  rewrote: { file: string; line: number }[] | null;
  code: Excerpt[];
}

/** A review beside what later history says of its change. All its text is masked. */
export interface TestedChange extends ScoredChange<LaterFix> {
  title: string;
  date: string;
  inferred_label: Label;
  claims: (MatchedCandidate & { code: Excerpt | null })[];
  dollars: number | null;
}

/** Consecutive lines of one hunk. */
export interface Excerpt {
  path: string;
  /** The side on which the marked lines are cited. */
  side: Side;
  lines: (DiffLine & { marked: boolean })[];
}

export async function testedChange(
  run: CaseRun<BacktestCase>,
  { label, repairs }: Inference,
  { credentials }: Pick<Reviewer, 'credentials'>,
): Promise<TestedChange> {
  const { subject, result } = run;
  const material = await subject.open().catch(unreadable);
  const files = material?.change.files ?? [];
  // Masked together, so that a secret which only a fix gives away is masked in the change too.
  const together = [...new Set([...files, ...repairs.flatMap(filesOf)])];
  const { redactor, files: maskedFiles } = await maskTogether(together, credentials);
  const masked = (file: FileChange | undefined) => file && maskedFiles[together.indexOf(file)];
  const fileAt = ({ file }: Location) => masked(files.find(({ path }) => path === file));

  const fixes = await Promise.all(repairs.map((repair) => laterFix(repair, masked, redactor)));
  const scored = scoredChange(run, fixes, ({ location }) => fixNear(location, fileAt(location), fixes));
  const candidates = scored.claims.map(async (candidate) => ({
    ...candidate,
    quote: await redactor.text(candidate.quote),
    reason: await redactor.text(candidate.reason),
    code: codeAt(candidate.location, fileAt(candidate.location)),
  }));
  return {
    ...scored,
    title: await maskedTitle(subject.commit.title, redactor),
    date: dayOf(subject.commit),
    inferred_label: label,
    problem: scored.problem && (await redactor.text(scored.problem)),
    claims: await Promise.all(candidates),
    dollars: recordOf(result)?.usage.dollars ?? null,
  };
}

async function maskedTitle(title: string, redactor: Redactor): Promise<string> {
  return clip(await redactor.text(title), LONGEST_TITLE);
}

function filesOf({ lines }: Repair): FileChange[] {
  return [...new Set(lines?.map(({ removal }) => removal.file))];
}

async function laterFix(
  repair: Repair,
  masked: (file: FileChange) => FileChange | undefined,
  redactor: Redactor,
): Promise<LaterFix> {
  const { commit, lines } = repair;
  const code = filesOf(repair).flatMap((file) => {
    const numbers = (lines ?? []).flatMap(({ removal }) => (removal.file === file ? removal.line : []));
    const shown = masked(file);
    return shown ? excerptsOf(shown, 'old', numbers) : [];
  });
  return {
    sha: commit.sha,
    title: await maskedTitle(commit.title, redactor),
    date: dayOf(commit),
    rewrote: lines && lines.map(({ path, line }) => ({ file: path, line })),
    code,
  };
}

function fixNear(location: Location, file: FileChange | undefined, fixes: readonly LaterFix[]): number | null {
  const onNewSide = (line: number) => (location.side === 'new' ? line : file && lineInPlaceOf(file, line));
  const first = onNewSide(location.line) ?? Infinity;
  const last = onNewSide(location.end_line ?? location.line) ?? first;
  const isNear = ({ file, line }: { file: string; line: number }) =>
    file === location.file && line >= first - NEAR && line <= last + NEAR;
  const index = fixes.findIndex(({ rewrote }) => rewrote?.some(isNear) ?? true);
  return index < 0 ? null : index;
}

function codeAt({ side, line, end_line }: Location, file: FileChange | undefined): Excerpt | null {
  const numbers = Array.from({ length: (end_line ?? line) - line + 1 }, (_, offset) => line + offset);
  return (file && excerptsOf(file, side, numbers)[0]) ?? null;
}

/** The first few hunks that hold any of these lines, each cut down to them. `file` must be masked already. */
function excerptsOf(file: FileChange, side: Side, numbers: readonly number[]): Excerpt[] {
  const wanted = new Set(numbers);
  const isMarked = (line: DiffLine) =>
    side === 'old' ? line.kind === 'removed' && wanted.has(line.oldLine) : wanted.has(line.newLine ?? 0);
  return file.hunks
    .filter(({ lines }) => lines.some(isMarked))
    .slice(0, MOST_EXCERPTS)
    .map(({ lines }) => {
      const start = Math.max(0, lines.findIndex(isMarked) - CONTEXT);
      const last = lines.findLastIndex(isMarked);
      // What replaces a removed line comes after it.
      const replaced =
        side === 'old' ? lines.findIndex((line, index) => index > last && line.kind === 'context') : last;
      const end = Math.min((replaced < 0 ? lines.length : replaced) + CONTEXT, start + MOST_LINES);
      const shown = (line: DiffLine) => ({ ...line, text: clip(line.text, LONGEST_LINE), marked: isMarked(line) });
      return { path: file.path, side, lines: lines.slice(start, end).map(shown) };
    });
}

/** The line of the new side that stands where a removed line stood. */
function lineInPlaceOf(file: FileChange, oldLine: number): number | null {
  const removed = lineAt(file, 'old', oldLine);
  const lines = file.hunks.find((hunk) => removed && hunk.lines.includes(removed))?.lines ?? [];
  const kept = (line: DiffLine) => line.newLine !== null;
  return (lines.slice(lines.findIndex((line) => line === removed)).find(kept) ?? lines.findLast(kept))?.newLine ?? null;
}
