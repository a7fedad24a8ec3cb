import { lineAt, type DiffLine, type FileChange, type Side } from '../../domain/change.js';
import { clip } from '../../domain/text.js';

/** Consecutive lines of one hunk. */
export interface Excerpt {
  path: string;
  /** The side on which the marked lines are cited. */
  side: Side;
  lines: (DiffLine & { marked: boolean })[];
}

const CONTEXT = 4;
const MOST_LINES = 24;
const MOST_EXCERPTS = 3;
const LONGEST_LINE = 240;

/** The first few hunks that hold any of these lines, each cut down to them. `file` must be masked already. */
export function excerptsOf(file: FileChange, side: Side, numbers: readonly number[]): Excerpt[] {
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
export function lineInPlaceOf(file: FileChange, oldLine: number): number | null {
  const removed = lineAt(file, 'old', oldLine);
  const lines = file.hunks.find((hunk) => removed && hunk.lines.includes(removed))?.lines ?? [];
  const kept = (line: DiffLine) => line.newLine !== null;
  return (lines.slice(lines.findIndex((line) => line === removed)).find(kept) ?? lines.findLast(kept))?.newLine ?? null;
}
