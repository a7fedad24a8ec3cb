import { createReadStream, statSync } from 'node:fs';
import path from 'node:path';
import type { ReviewJob } from '../app/review-change.js';
import { readPastedDiff } from '../diff/read-diff.js';
import type { Change } from '../domain/change.js';
import { InputError, messageOf } from '../domain/errors.js';
import type { Limits } from '../domain/guardrails.js';
import { folderSource } from '../sources/folder.js';
import { readCheckout, type Base } from './checkout.js';
import type { Io } from './io.js';

/** What is to be reviewed. `root` is the folder that holds the files after the change, if one is known. */
export type Subject = Pick<ReviewJob, 'change' | 'base' | 'head' | 'warnings'> & { root: string | null };

export async function readSubject(
  file: string | undefined,
  { base, tree }: { base: Base | null; tree: string | undefined },
  limits: Limits,
  io: Io,
): Promise<Subject> {
  if (base) return readCheckout(base, limits);
  if (file === undefined) {
    throw new InputError('Name a change: a diff file, - for standard input, or --base REF. See lazycoder --help.');
  }

  const root = tree === undefined ? null : path.resolve(io.cwd, tree);
  if (root !== null && !statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${root} is not a folder. Give --tree the folder that holds the files after the change.`);
  }
  const { change, warnings } = readPastedDiff(await readBytes(file, limits.diff_bytes, io), limits);
  const head = root === null ? null : { source: folderSource(root, limits.source_file_bytes), sha: null };
  return { change, base: null, head, warnings, root };
}

/** Requests are predictable, so a change could bring the answers to its own review. */
export function refuseJournalIn(change: Change, journal: string, root: string): void {
  if (change.files.some((file) => path.resolve(root, file.path).startsWith(journal + path.sep))) {
    throw new InputError(
      `The change has files in ${journal}, so answers found there cannot be trusted. Name a new folder.`,
    );
  }
}

/** Stops just past `limit`, which is enough for the diff reader to refuse. */
async function readBytes(file: string, limit: number, io: Io): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const stream: AsyncIterable<Buffer> = file === '-' ? io.stdin : createReadStream(path.resolve(io.cwd, file));
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) break;
    }
  } catch (cause) {
    throw new InputError(
      `Cannot read ${file} (${messageOf(cause)}). Name a diff file or a command; see lazycoder --help.`,
      { cause },
    );
  }
  return Buffer.concat(chunks);
}
