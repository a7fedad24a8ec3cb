import { readFileSync, statSync } from 'node:fs';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import type { z } from 'zod';
import { decodeText } from '../domain/decode.js';
import { InputError, messageOf } from '../domain/errors.js';
import { describeIssue } from '../domain/schema-issue.js';
import { counted } from '../domain/text.js';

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
  try {
    const value: unknown = parse(text, faults, { allowTrailingComma: true });
    if (faults[0]) throw new Error(printParseErrorCode(faults[0].error));
    return value;
  } catch (cause) {
    const line = text.slice(0, faults[0]?.offset ?? 0).split('\n').length;
    throw new InputError(`${file} is not JSON (${messageOf(cause)}). Correct the syntax near line ${line}.`, { cause });
  }
}

export function readTextFile(file: string): string {
  try {
    if (statSync(file).size > LARGEST_FILE) throw new Error(`it is over the limit of ${counted(LARGEST_FILE, 'byte')}`);
    return decodeText(readFileSync(file));
  } catch (cause) {
    throw new InputError(`Cannot read ${file} (${messageOf(cause)}). Check the path.`, { cause });
  }
}
