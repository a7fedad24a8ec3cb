import { linesOf, type DiffLine, type FileChange, type Hunk } from '../domain/change.js';
import { isNotebook, LINE_BREAK } from '../domain/notebook.js';
import type { Source } from '../review/ports/source.js';

/** Consecutive lines of a file's new side. */
export interface Excerpt {
  lines: string[];
  /** The file's own number for the first of them. */
  firstLine: number;
  /** Nothing of the file is missing. */
  whole: boolean;
  /** All of it stands on the first line, as a notebook's cell may. */
  oneLine?: true;
}

/** Longer lines are data or minified code. They are read as blank, which bounds the work of every pattern. */
const LONGEST_LINE = 10_000;

export type NewLine = Exclude<DiffLine, { kind: 'removed' }>;

/** The text of each added line, by its number. */
export function addedLines(file: FileChange): Map<number, string> {
  const read = isNotebook(file.path) ? (text: string) => text.split(LINE_BREAK).map(readable).join('\n') : readable;
  return new Map(linesOf(file).flatMap((line) => (line.kind === 'added' ? [[line.newLine, read(line.text)]] : [])));
}

/** The whole file when `head` has it and it agrees with the diff, otherwise each hunk. */
export async function excerptsOf(file: FileChange, head: Source | null): Promise<Excerpt[]> {
  if (isNotebook(file.path)) return file.hunks.flatMap(codeOfCell);
  const lines = file.status === 'added' ? null : await agreeingLines(file, head);
  if (lines) return [excerpt(lines, 1, true)];
  return file.hunks.flatMap((hunk) => {
    const kept = newSideOf(hunk);
    const texts = kept.map((line) => line.text);
    return kept[0] ? [excerpt(texts, kept[0].newLine, file.status === 'added' && file.hunks.length === 1)] : [];
  });
}

function codeOfCell(hunk: Hunk): Excerpt[] {
  const lines = /^(?!markdown |raw ).*cell$/.test(hunk.heading) ? newSideOf(hunk) : [];
  const joined = lines.filter(({ text }) => text.includes(LINE_BREAK));
  const apart = lines.map(({ text }) => (text.includes(LINE_BREAK) ? '' : text));
  return [
    ...(lines[0] ? [excerpt(apart, lines[0].newLine, false)] : []),
    ...joined.map(({ text, newLine }) => ({
      ...excerpt(text.split(LINE_BREAK), newLine, false),
      oneLine: true as const,
    })),
  ];
}

async function agreeingLines(file: FileChange, head: Source | null): Promise<string[] | null> {
  const stored = await head?.read(file.path);
  if (stored?.kind !== 'text') return null;
  const lines = stored.text.split(/\r?\n/);
  // Trimming also drops a byte order mark, which only one of the two may have kept.
  const agrees = linesOf(file).every(
    (line) => line.kind === 'removed' || lines[line.newLine - 1]?.trim() === line.text.trim(),
  );
  return agrees ? lines : null;
}

function excerpt(lines: string[], firstLine: number, whole: boolean): Excerpt {
  return { lines: lines.map(readable), firstLine, whole: whole && lines.every((line) => line.length <= LONGEST_LINE) };
}

function readable(line: string): string {
  return line.length > LONGEST_LINE ? '' : line;
}

/** The hunk as it reads after the change. */
export function newSideOf(hunk: Hunk): NewLine[] {
  return hunk.lines.filter((line) => line.kind !== 'removed');
}
