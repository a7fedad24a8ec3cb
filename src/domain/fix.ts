import type { Location } from './finding.js';

/** The lines of a fix. An empty one deletes the cited lines, and a final line ending adds none. */
export function linesOfFix(fix: string): string[] {
  return fix === '' ? [] : fix.replace(/\r?\n$/, '').split(/\r?\n/);
}

/** Puts a fix in place of the cited lines, keeping the file's line endings, its byte order mark and how it ends. */
export function applyFix(text: string, { line, end_line }: Location, fix: string): string {
  const mark = text.startsWith('\uFEFF') ? '\uFEFF' : '';
  const lines = text.slice(mark.length).split(/(?<=\n)/);
  const cited = lines.slice(line - 1, end_line ?? line);
  const endingOf = (entry = '') => /\r?\n$/.exec(entry)?.[0] ?? '';
  const replacement = linesOfFix(fix);
  const body = replacement.join(endingOf(cited[0]) || endingOf(lines[0]) || '\n');
  lines.splice(line - 1, cited.length, replacement.length === 0 ? '' : body + endingOf(cited.at(-1)));
  return mark + lines.join('');
}
