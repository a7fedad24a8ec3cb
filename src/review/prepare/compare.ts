import { diffArrays } from 'diff';
import type { DiffLine, FileChange, Hunk } from '../../domain/change.js';
import { counted } from '../../domain/text.js';
import type { Source } from '../ports/source.js';

const CONTEXT_LINES = 3;

/** The work grows with the square of the edits. Past this, the whole stretch counts as rewritten. */
const MOST_EDITS = 2000;

export function splitText(text: string): string[] {
  return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** Git shows every line whose ending changed. This leaves those out, and says so. */
export function withoutLineEndings(file: FileChange): FileChange {
  const endings = file.hunks.find((hunk) => hunk.endings)?.endings;
  if (!endings) return file;
  let same = 0;
  const hunks = file.hunks.flatMap((hunk) => {
    if (!hunk.endings) return hunk;
    const before = hunk.lines.filter((line) => line.kind !== 'added');
    const after = hunk.lines.filter((line) => line.kind !== 'removed');
    const texts = (lines: DiffLine[]) => lines.map(({ text }) => text);
    const lines = compare(texts(before), texts(after), before[0]?.oldLine, after[0]?.newLine);
    same += hunk.lines.length - lines.length;
    return aroundEdits(lines);
  });
  const change = endings === 'CRLF' ? 'LF to CRLF' : 'CRLF to LF';
  const remark = `line endings changed from ${change}; not shown: ${counted(same, 'line')} with no other change`;
  return same > 0 ? { ...file, hunks, remark } : file;
}

/** Git takes UTF-16 for binary. Null when the file is no text, or cannot be had. */
export async function asText(file: FileChange, base: Source | null, head: Source | null): Promise<FileChange | null> {
  const after = file.status === 'deleted' ? undefined : await head?.read(file.path);
  if (file.status !== 'deleted' && after?.kind !== 'text') return null;
  const before = file.status === 'added' ? undefined : await base?.read(file.oldPath ?? file.path);
  if (file.status === 'deleted' && before?.kind !== 'text') return null;
  const [oldLines = [], newLines = []] = [before, after].map((side) =>
    side?.kind === 'text' ? splitText(side.text) : [],
  );
  const hunks = aroundEdits(compare(oldLines, newLines));
  const whole = file.status !== 'added' && before?.kind !== 'text';
  const remark = whole
    ? 'saved as UTF-16, and shown whole since the earlier text is not at hand'
    : `saved as UTF-16${file.status === 'modified' && !hunks[0] ? '; only the encoding or line endings changed' : ''}`;
  return { ...file, content: 'text', hunks, remark };
}

function compare(before: string[], after: string[], oldLine = 1, newLine = 1): DiffLine[] {
  const runs = diffArrays(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  return runs.flatMap(({ value, added, removed }) =>
    value.map((text): DiffLine => {
      if (added) return { kind: 'added', text, oldLine: null, newLine: newLine++ };
      if (removed) return { kind: 'removed', text, oldLine: oldLine++, newLine: null };
      return { kind: 'context', text, oldLine: oldLine++, newLine: newLine++ };
    }),
  );
}

function aroundEdits(lines: readonly DiffLine[]): Hunk[] {
  const hunks: Hunk[] = [];
  let last = -2;
  for (const [at, line] of lines.entries()) {
    const near = lines.slice(Math.max(at - CONTEXT_LINES, 0), at + CONTEXT_LINES + 1);
    if (near.every(({ kind }) => kind === 'context')) continue;
    if (at > last + 1) hunks.push({ heading: '', lines: [] });
    hunks.at(-1)?.lines.push(line);
    last = at;
  }
  return hunks;
}
