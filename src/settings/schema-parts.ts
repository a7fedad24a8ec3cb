import { z } from 'zod';
import { alternativesOf, MOST_ALTERNATIVES } from './globs.js';
import { advise, shown } from './nearest.js';
import { plainWord } from './values.js';

const SAYS_NO = /^(?:no|false|none|disabled?)$/i;
const SAYS_YES = /^(?:yes|true|enabled?)$/i;

const LONGEST_GLOB = 500;

/** An error for Zod that says what was found and what to write. */
function expecting(remedy: string) {
  return { error: ({ input }: { input?: unknown }) => `${complaint(input)} ${remedy}` };
}

function complaint(input: unknown): string {
  if (input === undefined || input === null || input === '') return 'A value is missing.';
  if (typeof input === 'object') return `${Array.isArray(input) ? 'This list' : 'A set of keys'} is not valid here.`;
  return `${shown(scalarText(input))} is not valid.`;
}

function scalarText(input: unknown): string {
  return typeof input === 'string' || typeof input === 'number' || typeof input === 'boolean' ? String(input) : '';
}

/** `objection` may say why a key is refused, where it is more than a slip. */
export function section<Shape extends z.ZodRawShape>(shape: Shape, objection?: (key: string) => string | undefined) {
  const names = Object.keys(shape);
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code !== 'unrecognized_keys')
        return `${complaint(issue.input)} Write "key: value" lines, with keys from: ${names.join(', ')}.`;
      const [key = ''] = issue.keys;
      return objection?.(key) ?? `There is no such key. ${advise(key, names)}`;
    },
  });
}

/** Forgives what a flag forgives: letter case, and "_" for "-". */
export function oneOf<const Value extends string>(values: readonly Value[]) {
  const word = z.enum(values, {
    error({ input }) {
      const given = scalarText(input).replace(SAYS_NO, 'off').replace(SAYS_YES, 'on');
      return `${complaint(input)} ${advise(given, values)}`;
    },
  });
  return z.preprocess((input) => (typeof input === 'string' ? plainWord(input) : input), word);
}

export function count(least: number, most: number) {
  const params = expecting(`Use a whole number from ${least} to ${most}, in digits only.`);
  return z.preprocess(unquoted, z.int(params).min(least, params).max(most, params));
}

export function dollars() {
  const params = expecting('Use a number of dollars above zero, such as 5 or 0.50.');
  return z.preprocess(unquoted, z.number(params).positive(params));
}

function unquoted(input: unknown): unknown {
  return typeof input === 'string' && /^\d+(?:\.\d+)?$/.test(input) ? Number(input) : input;
}

export function flag() {
  return z.boolean(expecting('Use true or false.'));
}

export function text() {
  const params = expecting('Use text, in quotes if YAML would read it as something else.');
  return z.string(params).trim().min(1, params);
}

export function glob() {
  return text()
    .max(LONGEST_GLOB, { error: `A pattern has at most ${LONGEST_GLOB} characters.`, abort: true })
    .refine(alternativesOf, `Its braces make over ${MOST_ALTERNATIVES} patterns. Split it up.`)
    .refine((pattern) => !/\\[^[\]{}!# ]/.test(pattern), 'Write "/" between folders, also on Windows.')
    .refine((pattern) => pattern !== '!', 'Write a pattern after the "!".');
}

export function listOf<Item extends z.ZodType>(item: Item) {
  return z.array(item, expecting('Write a list, with "- " before each entry.'));
}

export function mapOf<Value extends z.ZodType>(key: z.ZodString, value: Value, example: string) {
  return z.record(key, value, expecting(`Write "key: value" lines, such as ${example}.`));
}
