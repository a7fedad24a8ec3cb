import pLimit from 'p-limit';
import type { FileChange } from '../../domain/change.js';
import type { Limits } from '../../domain/guardrails.js';
import { gitWithoutAttributes } from '../../sources/git-objects.js';
import { changeBetween } from '../commit-material.js';
import { unreadable } from './backtest-case.js';
import { blame } from './blame.js';
import { codeLines, isSource, saysFix } from './fix-signs.js';
import { logOf, type Commit, type History } from './history.js';

/** A line of code that a fix took out. `line` is its number in `file` just before the fix. */
export interface Removal {
  fix: Commit;
  file: FileChange;
  line: number;
}

export const PARALLEL_GIT = 4;

/** A commit that removes more lines of code than this is a rewrite, whatever it calls itself. */
const LARGEST_FIX = 100;

/** What the fixes after `since` removed from these files, by each line's `Origin.identity`. */
export async function removalsByFixes(
  history: History,
  since: string,
  paths: readonly string[],
  limits: Limits,
): Promise<Map<string, Removal>> {
  const { gitDir, tip } = history;
  const watched = await withLaterNames(history, since, paths);
  if (watched.size === 0) return new Map();
  const input = [tip, `^${since}`, '--', ...watched, ''].join('\n');
  const fixes = (await logOf(gitDir, ['--full-history', '--topo-order', '--stdin'], input)).filter(saysFix);

  const found = await pLimit(PARALLEL_GIT).map(fixes, async (fix) => {
    const [parent] = fix.parents;
    if (parent === undefined) return [];
    const change = await changeBetween(gitDir, parent, fix.sha, limits).catch(unreadable);
    const sources = (change?.files ?? []).filter(isSource).map((file) => ({ file, lines: codeLines(file, 'removed') }));
    if (sources.flatMap(({ lines }) => lines).length > LARGEST_FIX) return [];

    const removals: [string, Removal][] = [];
    for (const { file, lines } of sources) {
      const path = file.oldPath ?? file.path;
      const origins = watched.has(path) ? await blame(gitDir, { commit: parent, since, path, lines }) : [];
      for (const { identity, line } of origins) removals.push([identity, { fix, file, line }]);
    }
    return removals;
  });
  // The oldest comes last and wins, so a fix inside a branch is preferred to the merge that brought it in.
  return new Map(found.flat());
}

async function withLaterNames({ gitDir, tip }: History, since: string, paths: readonly string[]): Promise<Set<string>> {
  const renames = ['log', '-z', '--format=', '--no-show-signature', '--reverse', '--topo-order', '--name-status'];
  const args = [...renames, '--find-renames', '--diff-filter=R', tip, `^${since}`];
  const { stdout } = await gitWithoutAttributes(gitDir, args, {});
  const names = new Set(paths);
  for (const [, from = '', to = ''] of stdout.toString().matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)) {
    if (names.has(from)) names.add(to);
  }
  // Git reads one path a line.
  return new Set([...names].filter((name) => !name.includes('\n')));
}
