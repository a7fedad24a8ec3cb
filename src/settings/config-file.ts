import { readFileSync, statSync } from 'node:fs';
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

function parseJson(file: string): unknown {
  const text = readTextFile(file);
  try {
    return JSON.parse(text);
  } catch (cause) {
    const position = /position (\d+)/.exec(messageOf(cause))?.[1];
    const place = position === undefined ? '' : ` near line ${text.slice(0, Number(position)).split('\n').length}`;
    throw new InputError(`${file} is not JSON (${messageOf(cause)}). Correct the syntax${place}.`, { cause });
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
