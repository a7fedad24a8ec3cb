import { readFileSync, statSync } from 'node:fs';
import { parse, type ParseError } from 'jsonc-parser';
import type { z } from 'zod';
import { decodeText } from '../domain/decode.js';
import { InputError, messageOf } from '../domain/errors.js';
import { describeIssue } from '../domain/schema-issue.js';
import { clip, counted } from '../domain/text.js';

const LARGEST_FILE = 5_000_000;

export function readJsonFile<T>(file: string, schema: z.ZodType<T>): T {
  const parsed = schema.safeParse(parseJson(file));
  if (!parsed.success) throw new InputError(`${file} is not valid. ${describeIssue(parsed.error)}.`);
  return parsed.data;
}

/** People write these files, so comments and trailing commas are allowed. */
function parseJson(file: string): unknown {
  const text = readTextFile(file);
  const faults: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, faults, { allowTrailingComma: true });
  } catch (cause) {
    throw new InputError(`${file} is not JSON that can be read (${messageOf(cause)}). Nest it less.`, { cause });
  }
  if (!faults[0]) return value;
  const line = text.slice(0, faults[0].offset).split('\n').length;
  const [rest = ''] = text.slice(faults[0].offset).split(/[\r\n]/, 1);
  const fault = rest ? `it goes wrong at ${JSON.stringify(clip(rest, 40))}` : 'it ends too early';
  throw new InputError(`${file} is not JSON (${fault}). Correct the syntax near line ${line}.`);
}

export function readTextFile(file: string): string {
  try {
    if (statSync(file).size > LARGEST_FILE) throw new Error(`it is over the limit of ${counted(LARGEST_FILE, 'byte')}`);
    return decodeText(readFileSync(file));
  } catch (cause) {
    throw new InputError(`Cannot read ${file} (${messageOf(cause)}). Check the path.`, { cause });
  }
}
