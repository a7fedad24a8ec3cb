import pLimit from 'p-limit';
import { linesOf, type DiffLine, type FileChange } from '../../domain/change.js';
import type { Limits } from '../../domain/guardrails.js';
import { gitWithoutAttributes } from '../../sources/git-objects.js';
import { changeBetween } from '../case.js';
import { unreadable } from './backtest-case.js';
import { blame } from './blame.js';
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

const SAYS_FIX =
  /\b(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regress(?:ions?|ed)|crash(?:e[sd])?|broken?|revert(?:s|ed)?|CVE-\d+)\b/i;
const BODY_SAYS_FIX = /^(?:fix(?:e[sd])?:? (?:#\d|https?:)|this (?:fixes|reverts commit) )/im;
const COSMETIC =
  /\b(?:typos?|spelling|grammar|wording|docs?|docstrings?|documentation|readme|changelog|comments?|lint(?:s|ing|ers?)?|eslint|flake8|ruff|clippy|rubocop|mypy|pyright|pre-commit|typing|types|type (?:hint|annotation)s?|style|formatting|whitespace|warnings?|ci|flaky)\b|\bfix(?:e[sd])?:? (?:\w+ )?(?:test|spec)s?\b/i;
/** A prefix that declares the commit to be something else, whatever follows. */
const OTHER_KIND = /^\[?(?:feat(?:ure)?|chore|refactor|perf|tests?|build|deps|pkg)[\]:(!]|^(?:bump|release|merge) /i;
const LONGEST_TITLE = 300;

const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|pyx|rb|erb|go|rs|java|kts?|scala|groovy|clj|cs|fs|swift|mm?|c|cc|cpp|cxx|h|hpp|php|pl|pm|lua|dart|exs?|erl|hs|ml|jl|r|zig|sol|sql|tf|(?:ba|z)?sh|ps1)$/i;
const NOT_SHIPPED =
  /(?:^|\/)(?:tests?|specs?|__tests__|__mocks__|testdata|fixtures|e2e|docs?|examples?|bench(?:es|marks?)?|vendor|dist)\/|(?:^|\/)(?:test_|conftest\.)|[._-](?:test|spec)\.|[a-z]Tests?\./;
const COMMENT_OR_IMPORT = /^(?:\/[/*]|\*(?:\s|\/|$)|#(?:\s|$)|--\s|(?:import|use|using)\s|from\s\S+\simport\s)/;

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

export function saysFix({ title, message }: Commit): boolean {
  const words = title.slice(0, LONGEST_TITLE);
  return (SAYS_FIX.test(words) || BODY_SAYS_FIX.test(message)) && !COSMETIC.test(words) && !OTHER_KIND.test(words);
}

/** The commits that a message says it reverts, each as a full or shortened id. */
function revertedIds({ message }: Commit): string[] {
  return [...message.matchAll(/\bThis reverts commit ([0-9a-f]{7,64})\b/g)].flatMap(([, id]) => id ?? []);
}

/** Whether `later` takes back all of `change`. A squashed revert names no commit, so the quoted title counts too. */
export function reverts(later: Commit, change: Commit): boolean {
  const ids = revertedIds(later);
  if (ids.length > 0) return ids.some((id) => change.sha.startsWith(id));
  const quoted = /^Revert "(.+)"/.exec(later.title)?.[1];
  return quoted === change.title || quoted === change.title.replace(/ \(#\d+\)$/, '');
}

export function isSource({ path, content }: FileChange): boolean {
  return content === 'text' && CODE.test(path) && !NOT_SHIPPED.test(path);
}

/** The numbers of a file's added or removed lines of code, without those that were only moved or indented. */
export function codeLines(file: FileChange, kind: 'added' | 'removed'): number[] {
  const changed = linesOf(file).filter((line) => line.kind !== 'context');
  const opposite = new Set(changed.filter((line) => line.kind !== kind).map(withoutSpace));
  return changed
    .filter((line) => line.kind === kind && isCode(line.text) && !opposite.has(withoutSpace(line)))
    .map((line) => line.newLine ?? line.oldLine);
}

function isCode(text: string): boolean {
  return /[\p{L}\d]/u.test(text) && !COMMENT_OR_IMPORT.test(text.trimStart());
}

function withoutSpace({ text }: DiffLine): string {
  return text.replace(/\s+/g, '');
}
