import { inertLine } from '../inert.js';

const GAP = '  ';
const FIGURE = /^[-+$]?\d[\d,.]*%?$|^[-–]?$/;

/** Plain, inert text in aligned columns, with no final line feed. Columns of figures are aligned to the right. */
export function renderTable(header: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const titles = header.map(inertLine);
  const body = rows.map((row) => row.map((cell) => inertLine(String(cell))));
  const columns = titles.map((title, index) => {
    const cells = body.map((row) => row[index] ?? '');
    return {
      width: cells.reduce((widest, cell) => Math.max(widest, cell.length), title.length),
      pad: cells.every((cell) => FIGURE.test(cell)) ? ('padStart' as const) : ('padEnd' as const),
    };
  });
  const rule = columns.map(({ width }) => '─'.repeat(width));
  return [titles, rule, ...body]
    .map((row) =>
      columns
        .map(({ width, pad }, index) => (row[index] ?? '')[pad](width))
        .join(GAP)
        .trimEnd(),
    )
    .join('\n');
}
