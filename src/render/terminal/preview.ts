import type { Preview } from '../../domain/preview.js';
import type { FileEntry } from '../../domain/record.js';
import { counted, grouped } from '../../domain/text.js';
import { cost } from '../figures.js';
import { inertLine } from '../inert.js';
import { palette, screen, wrap, type TerminalOptions } from './screen.js';

/** What a review would read and cost. */
export function renderPreview(
  { model, units, files, estimate, cap }: Preview,
  { color, width }: TerminalOptions,
): string {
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

  const { least_dollars: least, most_dollars: most } = estimate;
  const range = least === null ? '' : `, between ${cost(least)} and ${cost(most)}`;
  const cut =
    cap.usual_units < units.length
      ? `The cap would probably stop the review after ${cap.usual_units} of ${counted(units.length, 'unit')}.`
      : `With many look-ups, the cap could stop the review after ${cap.least_units} of ${counted(units.length, 'unit')}.`;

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
          : `Estimate for ${model}: ${counted(estimate.calls, 'call')} · ${tokens} · cost ${cost(estimate.dollars)}${range}`,
        width,
      ).map(paint.bold),
      ...(cap.least_units < units.length ? wrap(`${cut} Raise ${cap.setting} to have it all read.`, width) : []),
    ],
  ]);
}
