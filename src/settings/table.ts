/*
 * Every setting is one row here. The settings file's schema, the Action's inputs, the flags and the fields of
 * `Settings` come from these rows. After an edit, `npm run generate` rewrites action.yml, the JSON Schema and the docs.
 * `lazycoder --help` loads this file, so it imports no library.
 */
import { EFFORTS, FAIL_ON, MODES, PROVIDERS, STRICTNESS } from '../domain/options.js';

export type ValueType =
  | { kind: 'word'; words: readonly string[] }
  | { kind: 'count'; least: number; most: number }
  | { kind: 'dollars' }
  | { kind: 'boolean' }
  | { kind: 'language' }
  | { kind: 'text'; longest?: number }
  /** Patterns of paths: a list in the file, one a line in an input, and one for each use of a flag. */
  | { kind: 'patterns' };

export interface Row {
  type: ValueType;
  default?: string | number | boolean;
  /** One sentence, in Markdown. The words that the setting takes are added to it. */
  text: string;
  /** Further sentences, which `--help` leaves out. */
  more?: string;
  /** It is a key of the settings file. One named `limits.x` is the key `x` under `limits`. */
  file?: true;
  /** It is an input of the Action. */
  input?: true;
  /** It is a flag, and this is what `--help` calls its value. */
  flag?: `<${string}>`;
  /** The environment variable from which the CLI reads it. */
  variable?: string;
}

export const oneOf = <const Word extends string>(words: readonly Word[]) => ({ kind: 'word', words }) as const;
export const count = (least: number, most = 999_999_999) => ({ kind: 'count', least, most }) as const;

/** In the order in which a record lists them. */
const TABLE = {
  provider: {
    type: oneOf(PROVIDERS),
    default: 'anthropic',
    text: 'Who serves the model.',
    more: 'Left out, it is `openai` when the input `openai-api-key` is given.',
    input: true,
    flag: '<name>',
  },
  model: {
    type: { kind: 'text' },
    default: 'claude-opus-5-6',
    text: 'The model that reviews.',
    file: true,
    input: true,
    flag: '<id>',
    variable: 'LAZYCODER_MODEL',
  },
  'max-tokens': {
    type: count(1),
    default: 32_000,
    text: 'The most tokens in one answer, thinking included.',
    file: true,
    input: true,
    flag: '<count>',
    variable: 'LAZYCODER_MAX_TOKENS',
  },
  mode: {
    type: oneOf(MODES),
    default: 'self',
    text: 'Who triages.',
    more: '`self` is the same conversation, `separate` is a fresh reader, and with `off` there is no review.',
    file: true,
    input: true,
    flag: '<mode>',
  },
  'draft-effort': {
    type: oneOf(EFFORTS),
    default: 'high',
    text: 'Effort for finding defects.',
    file: true,
    input: true,
    flag: '<level>',
  },
  'review-effort': {
    type: oneOf(EFFORTS),
    text: 'Effort for triage, never below `draft-effort`.',
    more: 'Left out, it equals `draft-effort`. Set alone, a lower value lowers both.',
    file: true,
    input: true,
    flag: '<level>',
  },
  'fail-on': {
    type: oneOf(FAIL_ON),
    text: 'Which verdicts fail the run.',
    more: "`block` fails on `BLOCK`, and `request-changes` also on `REQUEST_CHANGES`. Both fail an incomplete review. `auto` is `block` for a review that was `separate` or asked for, and otherwise `never`. Left out, it is `never` in the Action, and the CLI exits with the verdict's code.",
    file: true,
    input: true,
    flag: '<level>',
  },
  strictness: {
    type: oneOf(STRICTNESS),
    default: 'balanced',
    text: 'How likely a fix must be for the review to speak up.',
    more: '`quiet` reports fewer, surer findings, and `thorough` more. A confirmed exploit or loss of data is always a finding.',
    file: true,
    input: true,
    flag: '<level>',
  },
  summary: {
    type: { kind: 'boolean' },
    default: true,
    text: 'Opens the review with up to three sentences on what the change does and where its risk lies.',
    file: true,
    input: true,
  },
  language: {
    type: { kind: 'language' },
    text: 'The language in which the model writes its reasons and the summary, as a tag such as `ja` or `pt-BR`.',
    more: "Left out, it is English. lazycoder's own words stay in English.",
    file: true,
    input: true,
    flag: '<tag>',
  },
  'max-cost': {
    type: { kind: 'dollars' },
    default: 5,
    text: 'The most that one run may cost, in dollars.',
    file: true,
    input: true,
    flag: '<dollars>',
  },
  'max-pr-cost': {
    type: { kind: 'dollars' },
    default: 25,
    text: 'Dollars for all runs of the Action on one pull request, as far as the memory has counted them.',
    file: true,
    input: true,
  },
  'max-run-tokens': {
    type: count(1),
    default: 2_000_000,
    text: 'The most tokens for one run of a model with no known price.',
    file: true,
    input: true,
    flag: '<count>',
  },
  'max-inline': {
    type: count(0),
    default: 10,
    text: 'The most inline comments that one run of the Action posts.',
    more: '`0` posts none.',
    file: true,
    input: true,
  },
  'author-overrides': {
    type: { kind: 'boolean' },
    default: false,
    text: 'Lets an author with write permission accept their own pull request, dismiss its high findings or weaken its review by a label.',
    file: true,
  },
  ignore: {
    type: { kind: 'patterns' },
    text: 'Paths that are not reviewed, written as in `.gitignore`.',
    more: 'The report lists them as skipped.',
    file: true,
  },
  include: {
    type: { kind: 'patterns' },
    text: 'Paths that are reviewed even if they are ignored, or look vendored, generated or like data.',
    more: '`linguist-generated=false` and `linguist-vendored=false` in `.gitattributes` do the same, but give way to `ignore`.',
    file: true,
  },
  'limits.diff-bytes': {
    type: count(1, 100_000_000),
    default: 64_000_000,
    text: 'A larger diff is refused.',
    more: 'The CLI stops reading there.',
    file: true,
  },
  'limits.files': { type: count(1, 50_000), default: 10_000, text: 'A change with more files is refused.', file: true },
  'limits.line-chars': {
    type: count(1, 100_000),
    default: 20_000,
    text: 'A file with a longer changed line is unreviewed.',
    more: 'It is still scanned for secrets of known formats.',
    file: true,
  },
  'limits.unit-tokens': {
    type: count(1000, 150_000),
    default: 24_000,
    text: 'How much of the change one unit holds.',
    more: 'A larger change is divided into several units.',
    file: true,
  },
  'limits.description-chars': {
    type: count(1, 65_536),
    default: 4000,
    text: "How much the model sees of a pull request's title, of its description, of its commit messages and of its issues.",
    file: true,
  },
  'limits.parallel-calls': { type: count(1, 32), default: 8, text: 'How many units are reviewed at once.', file: true },
  'limits.lookup-calls': {
    type: count(1, 64),
    default: 16,
    text: 'Look-ups in the repository for each stage of a unit.',
    more: 'After that, the model is told to answer.',
    file: true,
  },
  'limits.lookup-bytes': {
    type: count(1, 1_000_000),
    default: 160_000,
    text: 'What those look-ups may return in all.',
    file: true,
  },
  'limits.call-seconds': {
    type: count(1, 3600),
    default: 900,
    text: 'The time for one turn of the model, with its retries.',
    more: 'A turn that takes longer leaves the review incomplete.',
    file: true,
  },
  'limits.proofs': {
    type: count(1, 50),
    default: 5,
    text: 'For how many candidates of one run a test is written, worst first.',
    file: true,
  },
  'limits.proof-seconds': {
    type: count(4, 3600),
    default: 240,
    text: 'The time for all the test runs of one candidate.',
    more: 'One run is stopped at a quarter of it.',
    file: true,
  },
} as const satisfies Record<string, Row>;

type Table = typeof TABLE;
export type SettingName = keyof Table;
export type Setting = Row & { name: SettingName };

export const SETTINGS = Object.entries(TABLE).map(([name, row]) => ({ name, ...row })) as Setting[];

/** The settings that are inputs of the Action. */
export const CHOOSABLE = SETTINGS.filter(({ input }) => input).map(({ name }) => name);

export type ValueOf<Type extends ValueType> = Type extends { words: readonly (infer Word)[] }
  ? Word
  : {
      word: string;
      count: number;
      dollars: number;
      boolean: boolean;
      language: string;
      text: string;
      patterns: string[];
    }[Type['kind']];

export type SettingValue<Name extends SettingName> = ValueOf<Table[Name]['type']>;

type CamelCase<Name> = Name extends `${infer Head}-${infer Rest}` ? `${Head}${Capitalize<CamelCase<Rest>>}` : Name;

/** A field for each row but the limits, such as `maxCost`. Undefined when it has no default and nobody set it. */
export type SettingFields = {
  [Name in Exclude<SettingName, `limits.${string}`> as CamelCase<Name>]:
    SettingValue<Name> | (Table[Name] extends { default: unknown } ? never : undefined);
};

export function fieldOf(name: SettingName): string {
  return name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
}

/** The key under `limits`, if the setting is a limit. */
export function limitKeyOf(name: SettingName): string | undefined {
  return /^limits\.(.*)/.exec(name)?.[1];
}

/** The row's sentence, and the words that it takes. */
export function summaryOf({ text, type }: Row): string {
  return type.kind === 'word' ? `${text} One of ${type.words.map((word) => `\`${word}\``).join(', ')}.` : text;
}
