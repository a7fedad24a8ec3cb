import type { DiffLine, FileChange, Hunk } from '../../domain/change.js';
import { NotebookReader } from '../../domain/notebook.js';
import type { Source } from '../ports/source.js';
import { splitText } from './compare.js';

const REMARK = "a notebook: only its cells' source is shown, under the file's line numbers";

/** A notebook's change as the source of its cells. Each hunk lies in one cell, and its heading says of which type. */
export async function asCells(file: FileChange, head: Source | null): Promise<FileChange> {
  const stored = file.status === 'added' ? undefined : await head?.read(file.path);
  const whole = stored?.kind === 'text' ? splitText(stored.text) : [];
  const fromTop = new NotebookReader();
  let linesRead = 0;

  const hunks = file.hunks.flatMap((hunk) => {
    const first = hunk.lines.find((line) => line.kind !== 'removed');
    if (!first || whole[first.newLine - 1] !== first.text)
      return cellsOf(hunk, NotebookReader.from(hunk.lines[0]?.text ?? ''));
    while (linesRead < first.newLine - 1) fromTop.read(whole[linesRead++] ?? '');
    return cellsOf(hunk, fromTop.copy());
  });
  return { ...file, hunks, remark: REMARK };
}

function cellsOf(hunk: Hunk, after: NotebookReader): Hunk[] {
  const before = after.copy();
  const cells: Hunk[] = [];
  let open: Hunk | null = null;
  for (const [at, line] of hunk.lines.entries()) {
    const was = line.kind === 'added' ? null : before.read(line.text);
    const is = line.kind === 'removed' ? null : after.read(line.text);
    // Prose that becomes code has never been reviewed as code.
    const retyped = line.kind === 'added' && [line, hunk.lines[at - 1]].every(isChangedCellType);
    const text = retyped ? line.text.trim() : (is ?? was);
    if (text === null) {
      if (line.kind !== 'removed') open = null;
      continue;
    }
    if (!open) cells.push((open = { heading: '', lines: [] }));
    open.heading = `${(line.kind === 'removed' ? before : after).cellType} cell`.trim();
    const isNew =
      line.kind === 'context' && (was === null || (before.cellType || 'code') !== (after.cellType || 'code'));
    open.lines.push(isNew ? { kind: 'added', text, oldLine: null, newLine: line.newLine } : { ...line, text });
  }
  return cells.filter(({ lines }) => lines.some(({ kind }) => kind !== 'context'));
}

function isChangedCellType(line: DiffLine | undefined): boolean {
  return line !== undefined && line.kind !== 'context' && /^\s*"cell_type": *"\w+",?$/.test(line.text);
}
