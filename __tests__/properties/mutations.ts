import fc from 'fast-check';
import { InputError } from '../../src/domain/errors.js';

const SPLINTERS = [
  ...['\n', '\r', '\0', '\t', ' ', '\\', '"', "'", '\uFEFF', '\u2028', '\uD800', 'é', '\x1b[', '=', '%', '&', '#'],
  ...['[', ']', '{', '}', '(', '<', '>', '*', '!', ':', ',', '/', '..', '-', '+', '@@', '0', '-1', '1e999'],
  ...['99999999999999999999', 'null', '__proto__', 'constructor'],
];

const cutAt = (text, at, length) => [text.slice(0, at), text.slice(at, at + length), text.slice(at + length)];

const TEXT_EDITS = {
  insert: ([head, part, tail], splinter) => head + splinter + part + tail,
  replace: ([head, , tail], splinter) => head + splinter + tail,
  remove: ([head, , tail]) => head + tail,
  repeat: ([head, part, tail]) => head + part.repeat(300) + tail,
  truncate: ([head]) => head,
};

const LINE_EDITS = {
  dropLine: (lines, at) => lines.toSpliced(at, 1),
  doubleLine: (lines, at) => lines.toSpliced(at, 0, lines[at]),
  moveLine: (lines, at, distance) => lines.toSpliced(at, 1).toSpliced(at + distance, 0, lines[at]),
};

const place = fc.noBias(fc.nat(1_000_000));

const textEdit = fc.record({
  name: fc.constantFrom(...Object.keys(TEXT_EDITS), ...Object.keys(LINE_EDITS)),
  at: place,
  length: fc.integer({ min: 1, max: 12 }),
  splinter: fc.constantFrom(...SPLINTERS),
});

function editText(text, { name, at, length, splinter }) {
  if (name in TEXT_EDITS) return TEXT_EDITS[name](cutAt(text, at % (text.length + 1), length), splinter);
  const lines = text.split('\n');
  return LINE_EDITS[name](lines, at % lines.length, length).join('\n');
}

/** One of the samples after a few edits. */
export function mutatedText(samples, maxLength = 4) {
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(textEdit, { minLength: 1, maxLength }))
    .map(([sample, edits]) => edits.reduce(editText, sample));
}

const replacement = fc.oneof(
  fc.constantFrom(undefined, '', 1.5, -1, 2 ** 53, [], {}, ...SPLINTERS),
  fc.jsonValue({ maxDepth: 1 }),
);

function slotsOf(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [[value, key], ...slotsOf(inner)]);
}

/** One of the samples with a few values replaced or removed. It is still JSON, so it gets past the syntax. */
export function mutatedJson(samples) {
  const edits = fc.array(fc.tuple(place, replacement), { minLength: 1, maxLength: 3 });
  return fc.tuple(fc.constantFrom(...samples), edits).map(([sample, chosen]) => {
    const copy = JSON.parse(JSON.stringify(sample));
    const slots = slotsOf(copy);
    for (const [at, value] of chosen) {
      const [owner, key] = slots[at % slots.length];
      owner[key] = value;
    }
    return JSON.parse(JSON.stringify(copy));
  });
}

/** Damage to the syntax, or to the values. */
export function mutatedJsonText(samples) {
  const print = (value) => JSON.stringify(value, null, 1);
  return fc.oneof(mutatedText(samples.map(print)), mutatedJson(samples).map(print));
}

/** What `read` gives, or null if it refuses the input. Any other error is a crash, and is thrown. */
export async function unlessRefused(read) {
  try {
    return await read();
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}
