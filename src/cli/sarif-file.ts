import { existsSync } from 'node:fs';
import { appendFile, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { InputError, messageOf } from '../domain/errors.js';
import type { ReviewRecord } from '../domain/record.js';
import { inertJson } from '../render/inert.js';
import { renderSarif } from '../render/sarif.js';

/** A bad path fails before any money is spent. No empty file stays behind for an upload step to find. */
export function checkSarifWritable(file: string): Promise<void> {
  const existed = existsSync(file);
  return writing(file, async () => {
    await appendFile(file, '');
    if (!existed) await rm(file);
  });
}

export function writeSarif(file: string, record: ReviewRecord): Promise<void> {
  return writing(file, () => writeFile(file, `${inertJson(renderSarif(record), 2)}\n`));
}

async function writing(file: string, write: () => Promise<void>): Promise<void> {
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await write();
  } catch (cause) {
    throw new InputError(`Cannot write ${file} (${messageOf(cause)}). Give --sarif a writable file.`, { cause });
  }
}
