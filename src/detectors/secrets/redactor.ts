import type { FileChange } from '../../domain/change.js';
import { MASK } from '../../domain/defect-code.js';
import type { Redactor } from '../../review/ports/detectors.js';
import { findSecrets, secretsIn } from './find.js';
import { mask, type Range } from './span.js';
import { isOrdinary, looksSecret } from './value.js';

const SHORTEST_CREDENTIAL = 8;

/** A shorter value would turn up by chance. */
const SHORTEST = 6;

/**
 * Masks what the scan finds, the given credentials, and every value that `file` has met so far and that is no ordinary word.
 * `text` learns nothing, so its result never depends on the order of other calls to it.
 */
export function createRedactor(credentials: readonly string[]): Redactor {
  const known = new KnownValues();
  for (const line of credentials.flatMap((credential) => credential.split('\n'))) {
    if (line.trim().length >= SHORTEST_CREDENTIAL) known.add(line.trim(), true);
  }
  return {
    async text(text, path) {
      return mask(text, [...(await findSecrets(text, path)), ...known.findIn(text)]);
    },
    async file(file) {
      const { text, spans } = await secretsIn(file);
      for (const { start, end, certainty } of spans) {
        const value = text.slice(start, end);
        const isDistinctive = certainty === 'likely' || looksSecret(value, 'password', false);
        if (certainty === 'known' || (isDistinctive && !isOrdinary(value))) known.add(value, certainty === 'known');
      }
      const ranges = [...spans, ...known.findIn(text)];
      return ranges.length === 0 ? file : withRows(file, mask(text, ranges).split('\n'));
    },
  };
}

function withRows(file: FileChange, rows: readonly string[]): FileChange {
  let row = 0;
  const next = () => rows[row++] ?? '';
  return {
    ...file,
    hunks: file.hunks.map((hunk) => ({
      heading: next(),
      lines: hunk.lines.map((line) => ({ ...line, text: next() })),
    })),
  };
}

/** Secret values to be recognised anywhere, in one pass over a text however many there are. */
class KnownValues {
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
