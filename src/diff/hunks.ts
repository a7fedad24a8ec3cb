import type { DiffLine, Hunk } from '../domain/change.js';
import { Cursor, splitLines } from './cursor.js';
import { cutShort, damaged, wordDiff } from './refusals.js';

const HEADER = /^@@ -(\d{1,10})(?:,(\d{1,10}))? \+(\d{1,10})(?:,(\d{1,10}))? @@ ?/;

/** A mail's signature mark, or a rule between the entries of a log. */
const SEPARATOR = /^-{2,100} {0,100}$/;

const WORD_MARK_REACH = 20;

/** The lines of one side that a hunk has yet to show: from `next` up to, but not including, `end`. */
interface Range {
  next: number;
  end: number;
}

/** Reads hunks that have no file header, as in the `patch` of GitHub's list of files. */
export function readHunks(patch: string): Hunk[] {
  const cursor = new Cursor(splitLines(patch));
  const hunks = takeHunks(cursor);
  if (!cursor.done) throw damaged(cursor.lineNumber, 'this line is in no hunk');
  return hunks;
}

/** Takes every hunk of one file. */
export function takeHunks(cursor: Cursor): Hunk[] {
  const hunks: Hunk[] = [];
  let reached = { old: 1, new: 1 };
  while (cursor.startsWith('@@')) {
    const { heading, before, after } = takeHeader(cursor);
    if (before.next < reached.old || after.next < reached.new) {
      throw damaged(cursor.lineNumber - 1, 'this hunk overlaps the one before it');
    }
    hunks.push({ heading, ...takeLines(cursor, before, after) });
    reached = { old: before.end, new: after.end };
    takeTrailer(cursor);
  }
  return hunks;
}

export function atFileHeader(cursor: Cursor, ahead = 0): boolean {
  return cursor.startsWith('--- ', ahead) && cursor.startsWith('+++ ', ahead + 1);
}

function takeHeader(cursor: Cursor): { heading: string; before: Range; after: Range } {
  const line = cursor.take();
  const match = HEADER.exec(line);
  if (!match) throw cursor.done ? cutShort() : damaged(cursor.lineNumber - 1, 'this hunk header gives no line numbers');
  return { heading: line.slice(match[0].length), before: range(match[1], match[2]), after: range(match[3], match[4]) };
}

function range(start: string | undefined, count = '1'): Range {
  // An empty range names the line before it.
  const next = Number(start) + (Number(count) === 0 ? 1 : 0);
  return { next, end: next + Number(count) };
}

function takeLines(cursor: Cursor, before: Range, after: Range): Omit<Hunk, 'heading'> {
  const lines: DiffLine[] = [];
  const seen = new Set<string>();
  while (before.next < before.end || after.next < after.end) {
    if (cursor.done) throw nearWordMarks(cursor) ? wordDiff() : cutShort();
    const { hasReturn } = cursor;
    const raw = cursor.take();
    if (raw.startsWith('\\')) continue;
    const line = numberLine(raw, before, after);
    if (!line || before.next > before.end || after.next > after.end) {
      if (nearWordMarks(cursor)) throw wordDiff();
      throw damaged(cursor.lineNumber - 1, 'the hunk does not have the lines its header counts');
    }
    lines.push(line);
    // A file's last line may have no ending at all.
    if (!cursor.startsWith('\\')) seen.add(hasReturn ? `${line.kind} CRLF` : line.kind);
  }
  if (lines.every((line) => line.kind === 'context')) throw wordDiff();
  if (seen.has('removed') && seen.has('added CRLF')) return { lines, endings: 'CRLF' };
  return seen.has('removed CRLF') && seen.has('added') ? { lines, endings: 'LF' } : { lines };
}

function numberLine(raw: string, before: Range, after: Range): DiffLine | null {
  const opensFile = before.next === 1 || after.next === 1;
  const text = raw.slice(opensFile && raw[1] === '\uFEFF' ? 2 : 1);
  if (raw.startsWith('+')) return { kind: 'added', text, oldLine: null, newLine: after.next++ };
  if (raw.startsWith('-')) return { kind: 'removed', text, oldLine: before.next++, newLine: null };
  // Editors and mail clients strip the space from a blank line of context.
  if (raw === '' || raw.startsWith(' '))
    return { kind: 'context', text, oldLine: before.next++, newLine: after.next++ };
  return null;
}

/** A word diff fails as a damaged one does, but needs another remedy. */
function nearWordMarks(cursor: Cursor): boolean {
  return cursor.around(WORD_MARK_REACH).some(hasWordMarks);
}

function hasWordMarks(line: string): boolean {
  if (line.startsWith('+') || line.startsWith('-')) return false;
  return (line.includes('[-') && line.includes('-]')) || (line.includes('{+') && line.includes('+}'));
}

/** Passes what follows a hunk's counted lines. A changed line there would go unseen, so it is refused. */
function takeTrailer(cursor: Cursor): void {
  while (!cursor.done && !atFileHeader(cursor)) {
    const line = cursor.peek() ?? '';
    if (/^[+-]/.test(line) && !SEPARATOR.test(line)) {
      const endsInHeader = line.startsWith('--- ') && cursor.peek(1) === undefined;
      throw endsInHeader ? cutShort() : damaged(cursor.lineNumber, 'the hunk has more lines than its header counts');
    }
    if (!/^(?:$|[ \\-])/.test(line) || line.trimStart().startsWith('diff --git ')) return;
    cursor.take();
  }
}
