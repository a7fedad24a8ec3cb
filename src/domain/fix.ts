import type { Edit, Finding } from './finding.js';

export function fixablesOf({ findings }: { findings: readonly Finding[] }): Finding[] {
  return findings.filter(({ edits, edits_checked }) => edits_checked && edits.length > 0);
}

/** The lines of a text. An empty one has none, and a final line ending adds none. */
export function linesOfFix(fix: string): string[] {
  return fix === '' ? [] : fix.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** The edits of a finding. One that has only `fix`, as older records do, does not say what it removes. */
export function editsOf({ edits, fix, location }: Pick<Finding, 'edits' | 'fix' | 'location'>): Edit[] {
  if (edits.length > 0 || fix === null || location.side === 'old') return edits;
  const { file, line, end_line } = location;
  return [{ file, line, end_line: end_line ?? line, removed: [], added: linesOfFix(fix) }];
}

type Lines = Pick<Edit, 'file' | 'line' | 'end_line'>;

export function overlap(a: Lines, b: Lines): boolean {
  return a.file === b.file && a.line <= b.end_line && b.line <= a.end_line;
}

/** The edits of each file, from its top. */
export function editsByFile<T extends Edit>(edits: readonly T[]): [path: string, edits: T[]][] {
  return [...new Set(edits.map(({ file }) => file))].map((path) => [
    path,
    edits.filter(({ file }) => file === path).sort((a, b) => a.line - b.line),
  ]);
}

/** Applies edits of one file that do not overlap, keeping its line endings, its byte order mark and how it ends. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const lines = text.slice(mark.length).split(/(?<=\n)/);
  const endingOf = (entry = '') => /\r?\n$/.exec(entry)?.[0] ?? '';
  const usual = endingOf(lines[0]) || '\n';
  // From the bottom up, so that no edit moves the lines of one still to come.
  for (const { line, end_line, added } of edits.toSorted((a, b) => b.line - a.line)) {
    const old = lines.slice(line - 1, end_line);
    const body = added.join(endingOf(old[0]) || usual);
    lines.splice(line - 1, old.length, added.length === 0 ? '' : body + endingOf(old.at(-1)));
  }
  return mark + lines.join('');
}
