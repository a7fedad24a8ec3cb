import { existsSync } from 'node:fs';
import { appendFile, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { InputError, messageOf } from '../domain/errors.js';
import { EXIT_WAITING } from '../domain/exit-codes.js';
import { counted } from '../domain/text.js';
import { inertJson, inertLine } from '../render/inert.js';
import type { Pending } from '../review/ports/model.js';
import type { Io } from './io.js';

/** `alias` names the case that a request belongs to, where several are reviewed. */
type Request = Pending & { alias?: string };

/** Lists the request files on stdout, one a line or as JSON, and says on stderr what is wrong with any answer. */
export function reportPending(requests: readonly Request[], io: Io, json = false): void {
  for (const { answerFile, problem } of requests) {
    if (problem !== null)
      io.note(
        inertLine(`An answer cannot be used: ${problem.replace(/\.$/, '')}. Write a corrected one to ${answerFile}`),
      );
  }
  io.note(
    `Waiting for ${counted(requests.length, 'answer')}. Answer each request file, then run the same command again.`,
  );
  const pending = requests.map(({ alias, requestFile, answerFile, problem }) => ({
    ...(alias && { case: alias }),
    request: requestFile,
    answer: answerFile,
    problem,
  }));
  const lines = requests.map(({ alias, requestFile }) => inertLine(alias ? `${alias} ${requestFile}` : requestFile));
  io.out(json ? inertJson({ pending }, 2) : lines.join('\n'));
  io.exit(EXIT_WAITING);
}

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
