import type { FileChange } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { clip } from '../../domain/text.js';
import type { Redactor } from '../../review/ports/detectors.js';
import { prepare } from '../../review/prepare/prepare.js';
import { jobOf } from '../case.js';
import { recordOf, type CaseRun, type Reviewer } from '../run-cases.js';
import { scoredChange, type MatchedClaim, type ScoredChange } from '../scored-change.js';
import { unreadable, type BacktestCase } from './backtest-case.js';
import { excerptsOf, lineInPlaceOf, type Excerpt } from './excerpts.js';
import { dayOf } from './history.js';
import type { Inference, Label, Repair } from './labels.js';

/** A finding within this many lines of one that a fix rewrote is a catch. */
export const NEAR = 3;

const LONGEST_TITLE = 200;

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
  claims: (MatchedClaim & { code: Excerpt | null })[];
  dollars: number | null;
}

export async function testedChange(
  run: CaseRun<BacktestCase>,
  { label, repairs }: Inference,
  { settings, credentials }: Pick<Reviewer, 'settings' | 'credentials'>,
): Promise<TestedChange> {
  const { subject, result } = run;
  const material = await subject.open().catch(unreadable);
  const files = material?.change.files ?? [];
  // Masked together, so that a secret which only a fix gives away is masked in the change too.
  const together = [...new Set([...files, ...repairs.flatMap(filesOf)])];
  const change = { files: together, sha256: '' };
  const prepared = await prepare(jobOf({ change, description: null, base: null, head: null }, settings, credentials));
  const { redactor } = prepared;
  const masked = (file: FileChange | undefined) => file && prepared.files[together.indexOf(file)];
  const fileAt = ({ file }: Location) => masked(files.find(({ path }) => path === file));

  const fixes = await Promise.all(repairs.map((repair) => laterFix(repair, masked, redactor)));
  const scored = scoredChange(run, fixes, ({ location }) => fixNear(location, fileAt(location), fixes));
  const claims = scored.claims.map(async (claim) => ({
    ...claim,
    quote: await redactor.text(claim.quote),
    reason: await redactor.text(claim.reason),
    code: codeAt(claim.location, fileAt(claim.location)),
  }));
  return {
    ...scored,
    title: await maskedTitle(subject.commit.title, redactor),
    date: dayOf(subject.commit),
    inferred_label: label,
    problem: scored.problem && (await redactor.text(scored.problem)),
    claims: await Promise.all(claims),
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
