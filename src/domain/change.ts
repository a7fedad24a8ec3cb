export type Side = 'old' | 'new';

/** `text` has no marker and no line ending. Numbers are the file's own, from 1. */
export type DiffLine =
  | { kind: 'added'; text: string; oldLine: null; newLine: number }
  | { kind: 'removed'; text: string; oldLine: number; newLine: null }
  | { kind: 'context'; text: string; oldLine: number; newLine: number };

export interface Hunk {
  /** The enclosing declaration that follows `@@`, or empty. */
  heading: string;
  lines: DiffLine[];
  /** The ending that its added lines have and its removed lines had not. */
  endings?: 'LF' | 'CRLF';
}

export interface FileChange {
  /** The path after the change; for a deleted file, the path it had. */
  path: string;
  /** Where a renamed or copied file came from. One that is reviewed whole keeps it, with the status `added`. */
  oldPath: string | null;
  status: 'added' | 'modified' | 'deleted' | 'renamed' | 'copied';
  /** Only `text` and `symlink` have hunks. `unavailable` changed, but its lines could not be had. */
  content: 'text' | 'symlink' | 'binary' | 'submodule' | 'unavailable';
  /** Set when the file's mode changed, as in `100644` to `100755`. */
  modeChange: { from: string; to: string } | null;
  hunks: Hunk[];
  /** What a reviewer must know of how the hunks were made, where they are not the diff's own. */
  remark?: string;
  /** Some of its lines are in a legacy encoding, and were read as Latin-1. */
  legacy?: true;
}

/** Each path appears once. */
export interface Change {
  files: FileChange[];
  /** Of the input as it was given. */
  sha256: string;
}

/** What the author says about a change. Untrusted. */
export interface Description {
  title: string;
  body: string;
  /** The messages of its commits, oldest first, without merges. */
  commits?: string[];
  /** The issues that it says it closes, which anyone may have written. */
  issues?: Issue[];
}

export interface Issue {
  number: number;
  title: string;
  body: string;
}

export function linesOf(file: FileChange): DiffLine[] {
  return file.hunks.flatMap((hunk) => hunk.lines);
}

export function numberOn(line: DiffLine, side: Side): number | null {
  return side === 'old' ? line.oldLine : line.newLine;
}

/** Where a line is cited: removed lines on the old side, all others on the new. */
export function positionOf(line: DiffLine): { side: Side; line: number } {
  return line.kind === 'removed' ? { side: 'old', line: line.oldLine } : { side: 'new', line: line.newLine };
}

/** One file can be cited on each of its lines, so a file that is asked about gets an index. */
const indexes = new WeakMap<FileChange, Record<Side, Map<number, DiffLine>>>();

/** The line that is cited by this position, if the file's hunks show it. */
export function lineAt(file: FileChange, side: Side, number: number): DiffLine | undefined {
  const index = indexes.get(file) ?? indexOf(file);
  indexes.set(file, index);
  return index[side].get(number);
}

function indexOf(file: FileChange): Record<Side, Map<number, DiffLine>> {
  const index = { old: new Map<number, DiffLine>(), new: new Map<number, DiffLine>() };
  for (const line of linesOf(file)) {
    const { side, line: number } = positionOf(line);
    if (!index[side].has(number)) index[side].set(number, line);
  }
  return index;
}

export function countChanges(file: FileChange): { additions: number; deletions: number } {
  const lines = linesOf(file);
  return {
    additions: lines.filter((line) => line.kind === 'added').length,
    deletions: lines.filter((line) => line.kind === 'removed').length,
  };
}
