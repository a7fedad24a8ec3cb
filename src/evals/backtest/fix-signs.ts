import { linesOf, type DiffLine, type FileChange } from '../../domain/change.js';
import type { Commit } from './history.js';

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
