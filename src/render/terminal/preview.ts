import type { Preview } from '../../domain/preview.js';
import type { FileEntry } from '../../domain/record.js';
import { counted, grouped } from '../../domain/text.js';
import { cost } from '../figures.js';
import { inertLine } from '../inert.js';
import { palette, screen, wrap, type TerminalOptions } from './screen.js';

/** What a review would read and cost. */
export function renderPreview({ model, units, files, estimate }: Preview, { color, width }: TerminalOptions): string {
  const paint = palette(color);
  const leftOut = (status: FileEntry['status']) => {
    const entries = files.filter((file) => file.status === status);
    if (entries.length === 0) return [];
    return [
      paint.bold(`${counted(entries.length, 'file')} would be ${status}`),
      ...entries.flatMap((file) => wrap(`${file.path}: ${file.reason ?? status}`, width, '  ')),
    ];
  };
  const tokens = `${grouped(estimate.input_tokens)} tokens in, ${grouped(estimate.output_tokens)} out`;

  return screen([
    ...units.map((unit) => [
      `${paint.bold(inertLine(`Unit ${unit.id}`))}  ${counted(unit.files.length, 'file')}, about ${counted(unit.input_tokens, 'token')}`,
      ...unit.files.map((path) => `  ${inertLine(path)}`),
    ]),
    leftOut('skipped'),
    leftOut('unreviewed'),
    [
      paint.dim('Dry run: no model was called.'),
      ...wrap(
        units.length === 0
          ? 'There is nothing for a model to review.'
          : `Estimate for ${model}: ${counted(estimate.calls, 'call')} · ${tokens} · cost ${cost(estimate.dollars)}`,
        width,
      ).map(paint.bold),
    ],
  ]);
}
