import { MASK } from '../../domain/defect-code.js';

/** Offsets into a text; `end` is exclusive. */
export interface Range {
  start: number;
  end: number;
}

/** A secret value, or one line of it. It never crosses a line end. */
export interface Span extends Range {
  /** What it is, in words that hold no part of it: "a GitHub token". */
  what: string;
  /** `known` by its format, `likely` by its setting, or `possible`: masked, and never reported. */
  certainty: 'known' | 'likely' | 'possible';
}

/** Ranges that overlap or touch become one mask. */
export function mask(text: string, ranges: readonly Range[]): string {
  let masked = '';
  let done = 0;
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    if (start > done || masked === '') masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** Where a named group matched. The pattern needs the `d` flag. */
export function rangeOf(match: RegExpExecArray, group: string): Range | null {
  const indices = match.indices?.groups?.[group];
  return indices ? { start: indices[0], end: indices[1] } : null;
}
