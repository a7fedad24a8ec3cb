import type { Severity } from '../domain/rubric.js';
import { collapseSpace } from '../domain/text.js';
import { inertLine, visible } from './inert.js';
import type { Palette } from './palette.js';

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
