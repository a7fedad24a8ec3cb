import { MASK } from '../../domain/defect-code.js';
import type { Range } from './span.js';

/** A shorter value would turn up by chance. */
const SHORTEST = 6;

/** Secret values to be recognised anywhere, in one pass over a text however many there are. */
export class KnownValues {
  /** Whether each value is beyond doubt a secret. */
  readonly #certain = new Map<string, boolean>();
  /** The lengths of the values that open alike, longest first. */
  readonly #lengths = new Map<number, number[]>();

  add(value: string, certain: boolean): void {
    if (value.length < SHORTEST || MASK.includes(value)) return;
    this.#certain.set(value, certain || this.#certain.get(value) === true);
    const opening = openingAt(value, 0);
    const lengths = new Set(this.#lengths.get(opening)).add(value.length);
    this.#lengths.set(
      opening,
      [...lengths].sort((a, b) => b - a),
    );
  }

  findIn(text: string): Range[] {
    const ranges: Range[] = [];
    if (this.#certain.size === 0) return ranges;
    for (let start = 0; start + SHORTEST <= text.length; start++) {
      const lengths = this.#lengths.get(openingAt(text, start));
      const length = lengths?.find((candidate) => this.#isAt(text, start, start + candidate));
      if (length !== undefined) ranges.push({ start, end: start + length });
    }
    return ranges;
  }

  #isAt(text: string, start: number, end: number): boolean {
    const certain = end <= text.length ? this.#certain.get(text.slice(start, end)) : undefined;
    return certain !== undefined && (certain || !isUsedAsCode(text, start, end));
  }
}

/** Four characters packed into a small integer, which a map looks up far faster than a string. */
function openingAt(text: string, at: number): number {
  let packed = 0;
  for (let offset = 0; offset < 4; offset++) packed = (packed << 7) | (text.charCodeAt(at + offset) & 0x7f);
  return packed;
}

/** Otherwise an author could hide a function's name everywhere by also assigning it to `password`. */
function isUsedAsCode(text: string, start: number, end: number): boolean {
  return (
    /^(?:[(_]|\.[a-z_]\w*\()/i.test(text.slice(end, end + 40)) ||
    /\w\.$/.test(text.slice(Math.max(start - 2, 0), start))
  );
}
