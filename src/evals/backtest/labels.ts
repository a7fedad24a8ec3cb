import pLimit from 'p-limit';
import type { FileChange } from '../../domain/change.js';
import type { Limits } from '../../domain/guardrails.js';
import { changeBetween } from '../case.js';
import { sumOf } from '../statistics.js';
import { commitsOf, unreadable, type BacktestCase } from './backtest-case.js';
import { blame } from './blame.js';
import { codeLines, isSource, PARALLEL_GIT, removalsByFixes, reverts, type Removal } from './fixes.js';
import { logOf, type Commit, type History } from './history.js';

export const LABELS = ['reverted', 'fixed', 'left_alone', 'too_recent', 'rewritten', 'unreadable'] as const;
export type Label = (typeof LABELS)[number];
export type LabelCounts = Partial<Record<Label, number>>;

/** A change counts as left alone only once both have passed. */
export const PROBATION = { days: 90, changes: 10 };

/** A later commit that took back a change or rewrote some of its lines. */
export interface Repair {
  commit: Commit;
  /** Where those lines are in the change, and how the fix removed them. Null for a revert, which takes them all. */
  lines: { path: string; line: number; removal: Removal }[] | null;
}

export interface Inference {
  label: Label;
  /** Empty unless the label is `reverted` or `fixed`. */
  repairs: Repair[];
}

/** The lines of code that a change wrote, each with its `Origin.identity`. */
type Written = { path: string; line: number; identity: string }[];

const SECONDS_A_DAY = 86_400;

/** What later history suggests about each case, by id. `cases` are newest first. */
export async function inferLabels(
  history: History,
  cases: readonly BacktestCase[],
  limits: Limits,
): Promise<Map<string, Inference>> {
  const limit = pLimit(PARALLEL_GIT);
  const since = cases.at(-1)?.base ?? history.tip;
  const traced = await limit.map(cases, async (subject) => ({ subject, written: await writtenBy(subject, history) }));
  const paths = traced.flatMap(({ written }) => written ?? []).map(({ path }) => path);
  const removals = await removalsByFixes(history, since, paths, limits);

  async function infer(subject: BacktestCase, written: Written | null): Promise<Inference> {
    const revert = await revertOf(subject.commit, history);
    if (revert) return { label: 'reverted', repairs: [{ commit: revert, lines: null }] };
    if (!written) return { label: 'unreadable', repairs: [] };
    const repairs = repairsOf(written, removals);
    return { label: repairs.length > 0 ? 'fixed' : await labelOf(subject.commit, written, history, limits), repairs };
  }
  return new Map(
    await limit.map(traced, async ({ subject, written }) => [subject.id, await infer(subject, written)] as const),
  );
}

export function tally(labels: readonly Label[]): LabelCounts {
  const counts: LabelCounts = {};
  for (const label of labels) counts[label] = (counts[label] ?? 0) + 1;
  return counts;
}

async function writtenBy(subject: BacktestCase, history: History): Promise<Written | null> {
  const material = await subject.open().catch(unreadable);
  if (!material) return null;
  const own = await commitsOf(history, subject);
  const written: Written[] = [];
  for (const file of material.change.files.filter(isSource)) {
    const { path } = file;
    const blamed = { commit: subject.commit.sha, since: subject.base, path, lines: codeLines(file, 'added') };
    const origins = (await blame(history.gitDir, blamed)).filter(({ commit }) => own.has(commit));
    written.push(origins.map(({ line, identity }) => ({ path, line, identity })));
  }
  return written.flat();
}

async function revertOf(change: Commit, { gitDir, tip }: History): Promise<Commit | undefined> {
  const later = await logOf(gitDir, ['--regexp-ignore-case', '--grep=revert', tip, `^${change.sha}`]);
  return later.findLast((commit) => reverts(commit, change));
}

function repairsOf(written: Written, removals: ReadonlyMap<string, Removal>): Repair[] {
  const lines = written.flatMap(({ path, line, identity }) => {
    const removal = removals.get(identity);
    return removal ? [{ path, line, removal }] : [];
  });
  return [...new Set(lines.map(({ removal }) => removal.fix))]
    .sort((a, b) => a.time - b.time)
    .map((commit) => ({ commit, lines: lines.filter(({ removal }) => removal.fix === commit) }));
}

/** Code that was mostly replaced during its probation had no chance to show a defect. */
async function labelOf(change: Commit, written: Written, { gitDir, tip }: History, limits: Limits): Promise<Label> {
  const later = await logOf(gitDir, ['--first-parent', '--reverse', tip, `^${change.sha}`]);
  const end = later
    .slice(PROBATION.changes - 1)
    .find(({ time }) => time - change.time >= PROBATION.days * SECONDS_A_DAY);
  if (!end) return 'too_recent';
  if (written.length === 0) return 'left_alone';

  const since = await changeBetween(gitDir, change.sha, end.sha, limits).catch(unreadable);
  if (!since) return 'unreadable';
  const lostIn = (file: FileChange) => {
    const own = written.filter(({ path }) => path === (file.oldPath ?? file.path));
    const removed = new Set(own.length === 0 ? [] : codeLines(file, 'removed'));
    return own.filter(({ line }) => removed.has(line)).length;
  };
  return sumOf(since.files, lostIn) * 2 >= written.length ? 'rewritten' : 'left_alone';
}
