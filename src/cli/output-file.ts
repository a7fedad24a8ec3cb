import { existsSync } from 'node:fs';
import { appendFile, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { InputError, messageOf } from '../domain/errors.js';

/** A bad path fails before any money is spent. No empty file stays behind for an upload step to find. */
export function checkOutputWritable(file: string, flag: string): Promise<void> {
  const existed = existsSync(file);
  return writing(file, flag, async () => {
    await mkdir(path.dirname(file), { recursive: true });
    await appendFile(file, '');
    if (!existed) await rm(file);
  });
}

export function writeOutput(file: string, flag: string, text: string): Promise<void> {
  return writing(file, flag, async () => {
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, text);
  });
}

/** Puts a failure of `write` down to the flag that named the file. */
export async function writing(file: string, flag: string, write: () => Promise<void>): Promise<void> {
  try {
    await write();
  } catch (cause) {
    throw new InputError(`Cannot write ${file} (${messageOf(cause)}). Give ${flag} a writable file.`, { cause });
  }
}
