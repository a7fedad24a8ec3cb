import { readFile, stat } from 'node:fs/promises';
import { decodeText } from '../domain/decode.js';
import { InputError, messageOf } from '../domain/errors.js';

const LARGEST_MEGABYTES = 64;

/** The text of a file that a tool wrote, or null if there is none. */
export async function readReportFile(file: string): Promise<string | null> {
  try {
    const found = await stat(file);
    if (!found.isFile()) throw new Error('it is not a file');
    if (found.size > LARGEST_MEGABYTES * 2 ** 20) throw new Error(`it is larger than ${LARGEST_MEGABYTES} MB`);
    return decodeText(await readFile(file));
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return null;
    throw new InputError(`Cannot read ${file}: ${messageOf(cause)}. Name the report that the tool wrote.`, { cause });
  }
}
