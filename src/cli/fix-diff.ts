import { linesOfFix } from '../domain/fix.js';
import { inertLine } from '../render/inert.js';
import type { Palette } from '../render/terminal/screen.js';
import type { Redactor } from '../review/ports/detectors.js';
import type { FixedFile } from './apply-round.js';

/** A unified diff without context, for reading: secrets are masked, and every line is inert. */
export async function fixDiff(
  { path, before, applied }: FixedFile,
  redactor: Redactor,
  paint: Palette,
): Promise<string> {
  const lines = (await redactor.text(before, path)).split(/\r?\n/);
  // A tab is common in code, and cannot act on a terminal.
  const marked = (marker: string) => (line: string) => (marker + line).split('\t').map(inertLine).join('\t');
  const range = (start: number, count: number) => `${count === 0 ? start - 1 : start},${count}`;
  let shift = 0;
  const hunks = applied.flatMap(({ location: { line, end_line }, fix, rule_id }) => {
    const [removed, added] = [lines.slice(line - 1, end_line ?? line), linesOfFix(fix)];
    const header = `@@ -${range(line, removed.length)} +${range(line + shift, added.length)} @@ ${rule_id}`;
    shift += added.length - removed.length;
    return [
      paint.cyan(inertLine(header)),
      ...removed.map(marked('-')).map(paint.red),
      ...added.map(marked('+')).map(paint.green),
    ];
  });
  return [...[`--- a/${path}`, `+++ b/${path}`].map(inertLine).map(paint.bold), ...hunks, '\n'].join('\n');
}
