import type { Severity } from '../../domain/rubric.js';
import { collapseSpace } from '../../domain/text.js';
import { inertCode, inertLine, visible } from '../inert.js';

export interface TerminalOptions {
  color: boolean;
  width: number;
}

export const SEVERITY_PAINT: Record<Severity, keyof Palette> = { high: 'red', medium: 'yellow', low: 'cyan' };

/** Prose is hard to follow on longer lines. */
const MAX_WIDTH = 110;

/**
 * Untrusted prose as inert lines. `lead` starts the first, and the others are indented to match.
 * A word is never split, so that a long path can still be copied or clicked.
 */
export function wrap(text: string, width: number, lead = ''): string[] {
  const room = Math.min(width, MAX_WIDTH) - lead.length;
  const lines: string[] = [];
  let line = '';
  for (const word of visible(collapseSpace(text)).split(' ')) {
    if (line !== '' && line.length + 1 + word.length > room) {
      lines.push(line);
      line = word;
    } else line = line === '' ? word : `${line} ${word}`;
  }
  if (line !== '') lines.push(line);
  return lines.map((content, index) => (index === 0 ? lead : ' '.repeat(lead.length)) + inertLine(content));
}

/** Paragraphs of lines as the text to print. Empty ones leave no gap. */
export function screen(paragraphs: readonly (readonly string[])[]): string {
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

export type Paint = (text: string) => string;

export type Palette = Record<'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan', Paint>;

/** Without colour, every paint returns its text as it is. Make untrusted text inert before painting it. */
export function palette(color: boolean): Palette {
  const paint =
    (on: number, off: number): Paint =>
    (text) =>
      color ? `\u001B[${on}m${text}\u001B[${off}m` : text;
  return {
    bold: paint(1, 22),
    dim: paint(2, 22),
    red: paint(31, 39),
    green: paint(32, 39),
    yellow: paint(33, 39),
    cyan: paint(36, 39),
  };
}

/** Untrusted lines of a diff, inert and painted by their markers. */
export function paintDiff(lines: readonly string[], paint: Palette): string[] {
  const paints: Partial<Record<string, Paint>> = { '@': paint.cyan, '-': paint.red, '+': paint.green };
  return lines.map((line) => (paints[line.charAt(0)] ?? paint.dim)(inertCode(line)));
}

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
