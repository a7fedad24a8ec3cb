/* The one validator of a setting's value, whether it comes from the file, an input, a flag or the environment. */
import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { InputError } from '../domain/errors.js';
import { clip, grouped, languageName } from '../domain/text.js';
import { alternativesOf, MOST_ALTERNATIVES } from './globs.js';
import type { Choice } from './settings.js';
import { SETTINGS, type SettingName, type SettingValue, type ValueOf, type ValueType } from './table.js';

export interface Found<T> {
  value: T;
  origin: string;
}

export type FoundValues = { [Name in SettingName]?: Found<SettingValue<Name>> };

const SAYS_NO = /^(?:no|false|none|disabled?)$/i;
const SAYS_YES = /^(?:yes|true|enabled?)$/i;

const LONGEST_GLOB = 500;
const LONGEST_SHOWN = 60;

/** The winning choice of each setting. A bad value is an error that names its origin. */
export function parseChoices(choices: readonly Choice[]): FoundValues {
  const entries = SETTINGS.flatMap(({ name, type }) => {
    const choice = lastChoice(choices, name);
    return choice ? [[name, { value: parseTyped(type, choice.value, choice.origin), origin: choice.origin }]] : [];
  });
  return Object.fromEntries(entries) as FoundValues;
}

/** Later choices win, and an empty one is no choice. */
export function lastChoice(choices: readonly Choice[], name: Choice['name']): Choice | undefined {
  return choices.findLast((choice) => choice.name === name && choice.value.trim() !== '');
}

export function parseSwitch(typed: string, origin: string): boolean {
  return parseTyped({ kind: 'boolean' }, typed, origin);
}

export function parseTyped<Type extends ValueType>(type: Type, typed: string, origin: string): ValueOf<Type> {
  const parsed = schemaOf(type).safeParse(asInFile(type, typed.trim()), { reportInput: true });
  if (parsed.success) return parsed.data;
  const { message = '', input } = parsed.error.issues[0] ?? {};
  throw new InputError(`${shown(typed)} is not valid for ${origin}. ${message.replace(`${complaint(input)} `, '')}`);
}

/** Inputs and flags are always text. This gives what the same value would be in YAML. */
function asInFile({ kind }: ValueType, typed: string): unknown {
  if (kind === 'patterns') return typed.split(/\s*\n\s*/);
  if (kind === 'boolean' && /^(?:true|false)$/i.test(typed)) return typed.toLowerCase() === 'true';
  if (kind === 'dollars') return typed.replace(/^\$/, '').replace(/^\./, '0.');
  return typed;
}

export function schemaOf<Type extends ValueType>(type: Type): z.ZodType<ValueOf<Type>>;
export function schemaOf(type: ValueType): z.ZodType {
  switch (type.kind) {
    case 'word':
      return word(type.words);
    case 'count': {
      const params = expecting(`Use a whole number from ${type.least} to ${type.most}, in digits only.`);
      return z.preprocess(unquoted, z.int(params).min(type.least, params).max(type.most, params));
    }
    case 'dollars': {
      const params = expecting('Use a number of dollars above zero, such as 5 or 0.50.');
      return z.preprocess(unquoted, z.number(params).positive(params));
    }
    case 'boolean':
      return z.boolean(expecting('Use true or false.'));
    case 'language':
      return text().refine(languageName, expecting('Use a language tag, such as ja, de or pt-BR.'));
    case 'text':
      return text(type.longest);
    case 'patterns':
      return listOf(glob());
  }
}

/** Letter case and "_" for "-" are forgiven. */
function word(words: readonly string[]) {
  const known = z.enum(words, {
    error({ input }) {
      const given = scalarText(input).replace(SAYS_NO, 'off').replace(SAYS_YES, 'on');
      return `${complaint(input)} ${advise(given, words)}`;
    },
  });
  return z.preprocess((input) => (typeof input === 'string' ? plainWord(input) : input), known);
}

function plainWord(value: string): string {
  return value.trim().toLowerCase().replaceAll('_', '-');
}

function unquoted(input: unknown): unknown {
  return typeof input === 'string' && /^\d+(?:\.\d+)?$/.test(input) ? Number(input) : input;
}

/** `ifAbsent` is the remedy when the key itself is left out. */
export function text(longest?: number, ifAbsent?: string) {
  const params = expecting('Use text, in quotes if YAML would read it as something else.', ifAbsent);
  const any = z.string(params).trim().min(1, params);
  return longest === undefined ? any : any.max(longest, `Keep it under ${grouped(longest)} characters.`);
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

/** An error for Zod that says what was found and what to write. */
export function expecting(remedy: string, ifAbsent = remedy) {
  return {
    error: ({ input }: { input?: unknown }) => `${complaint(input)} ${input === undefined ? ifAbsent : remedy}`,
  };
}

export function complaint(input: unknown): string {
  if (input === undefined || input === null || input === '') return 'A value is missing.';
  if (typeof input === 'object') return `${Array.isArray(input) ? 'This list' : 'A set of keys'} is not valid here.`;
  return `${shown(scalarText(input))} is not valid.`;
}

function scalarText(input: unknown): string {
  return typeof input === 'string' || typeof input === 'number' || typeof input === 'boolean' ? String(input) : '';
}

export function shown(value: string): string {
  return `"${clip(value, LONGEST_SHOWN)}"`;
}

/** What to write in place of `given`: the nearest valid name if one is near, and then all of them. */
export function advise(given: string, valid: readonly string[]): string {
  const plain = (name: string) => plainWord(clip(name, LONGEST_SHOWN));
  const [typed, names] = [plain(given), valid.map(plain)];
  const best = closest(typed, names);
  const isNear = distance(typed, best) <= Math.ceil(best.length / 3);
  const meant = valid[isNear ? names.indexOf(best) : names.findIndex((name) => isPartOf(typed, name))];
  return `${meant === undefined ? '' : `Did you mean ${meant}? `}Use one of: ${valid.join(', ')}.`;
}

function isPartOf(a: string, b: string): boolean {
  return Math.min(a.length, b.length) > 3 && (a.includes(b) || b.includes(a));
}
