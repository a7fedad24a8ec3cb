import type { z } from 'zod';
import { InputError } from '../../domain/errors.js';
import { clip } from '../../domain/text.js';
import { settingsFileSchema, type FileValues } from './schema.js';
import { parseYaml, type KeyPath } from './yaml.js';

export const SETTINGS_FILES = ['.lazycoder.yml', '.lazycoder.yaml'] as const;

/** A team's settings, valid in shape, and the place of each. */
export interface SettingsFile {
  name: string;
  values: FileValues;
  lineOf: (path: KeyPath) => number;
  /** Set when another file extends it: its name with the whole commit, and the place of that `extends`. */
  extended?: { fullName: string; by: string };
  /** For a file of another repository: the line of this one that brings it in. */
  citedAt?: { file: string; line: number } | undefined;
}

export function parseSettingsFile(name: string, text: string): SettingsFile {
  const { value, lineOf } = parseYaml(name, text);
  const parsed = settingsFileSchema.safeParse(withoutEmptyKeys(value ?? {}), { reportInput: true });
  if (parsed.success) return { name, values: parsed.data, lineOf };
  const { path, message } = firstProblem(parsed.error.issues);
  throw refusal({ name, values: {}, lineOf }, path, message);
}

export function placeOf({ name, lineOf }: SettingsFile, path: KeyPath): string {
  return `${name}:${lineOf(path)}`;
}

export function refusal(file: SettingsFile, path: KeyPath, message: string): InputError {
  const key = clip(path.filter((part) => typeof part === 'string').join('.'), 200);
  return new InputError([placeOf(file, path), key, message].filter(Boolean).join(': '));
}

/** A known key whose entries are all commented out is not set. */
function withoutEmptyKeys(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  const isSet = ([key, entry]: [string, unknown]) => entry !== null || !Object.hasOwn(settingsFileSchema.shape, key);
  return Object.fromEntries(Object.entries(value).filter(isSet));
}

/** A misspelt key comes first, because it also makes the right one go missing. */
function firstProblem(issues: readonly z.core.$ZodIssue[]): { path: KeyPath; message: string } {
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const within = (inner: readonly z.core.$ZodIssue[] = []) => {
    const { path, message } = firstProblem(inner);
    return { path: [...(issue?.path ?? []), ...path], message };
  };
  switch (issue?.code) {
    case 'unrecognized_keys':
      return { path: [...issue.path, ...issue.keys.slice(0, 1)], message: issue.message };
    case 'invalid_key':
      return within(issue.issues);
    case 'invalid_union':
      // An entry of `rules` or `extends` is text or holds more, and only the form that was tried is of interest.
      return within(issue.errors[issue.input instanceof Object ? 1 : 0]);
    default:
      return { path: issue?.path ?? [], message: issue?.message ?? '' };
  }
}
