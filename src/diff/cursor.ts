import { InputError } from '../domain/errors.js';
import { counted } from '../domain/text.js';

/** Each line takes about 300 bytes however short it is, so the limit on bytes alone would not bound memory. */
const MOST_LINES = 3_000_000;

/** A position in the lines of a diff. */
export class Cursor {
  private index = 0;

  constructor(private readonly lines: string[]) {}

  get done(): boolean {
    return this.index >= this.lines.length;
  }

  /** Of the next line, from 1. */
  get lineNumber(): number {
    return this.index + 1;
  }

  peek(ahead = 0): string | undefined {
    const line = this.lines[this.index + ahead];
    return line && withoutReturn(line);
  }

  /** Whether the next line ends in CRLF in the file that it comes from. */
  get hasReturn(): boolean {
    return this.lines[this.index]?.endsWith('\r') ?? false;
  }

  around(reach: number): string[] {
    return this.lines.slice(Math.max(0, this.index - reach), this.index + reach);
  }

  startsWith(prefix: string, ahead = 0): boolean {
    return this.peek(ahead)?.startsWith(prefix) ?? false;
  }

  take(): string {
    return withoutReturn(this.lines[this.index++] ?? '');
  }
}

/**
 * A form feed or U+2028 is content. So is a lone carriage return, unless the text has no line feed at all.
 * One that ends a line stays for the cursor to see, unless the diff itself was saved with CRLF.
 */
export function splitLines(text: string): string[] {
  const lines = text.split(text.includes('\n') ? '\n' : '\r', MOST_LINES + 2);
  if (lines.at(-1) === '') lines.pop();
  if (lines.length > MOST_LINES)
    throw new InputError(`The diff is longer than the limit of ${counted(MOST_LINES, 'line')}. Review it in parts.`);
  return lines[0]?.endsWith('\r') ? lines.map(withoutReturn) : lines;
}

export function withoutReturn(line: string): string {
  return line.endsWith('\r') ? line.slice(0, -1) : line;
}
