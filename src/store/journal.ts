import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { InputError, messageOf } from '../domain/errors.js';
import { sha256 } from '../domain/hash.js';
import { compareText } from '../domain/text.js';
import type { AssistantMessage, ModelRequest } from '../review/ports/model.js';

/** Part of every key and every stored turn, so that a journal of another format is a miss. */
const JOURNAL_VERSION = 1;

const FOLDERS = ['turns', 'requests', 'answers'];

const entrySchema = z.object({
  format_version: z.literal(JOURNAL_VERSION),
  key: z.string(),
  message: z.object({
    role: z.literal('assistant'),
    calls: z.array(z.object({ id: z.string(), name: z.string(), input: z.unknown() })),
    native: z.unknown(),
    fallback: z.string().optional(),
    warnings: z.array(z.string()).optional(),
  }),
});

/**
 * `maxTokens` stays out: an answer that fitted is the same answer with more room. So does `fallback`,
 * so that a resumed run finds the fallback's turn without being refused again.
 */
export function requestKey(modelId: string, { system, tools, messages, answerTool, effort }: ModelRequest): string {
  const identity = [JOURNAL_VERSION, modelId, system, tools, messages, answerTool, effort];
  return sha256(JSON.stringify(identity, sortKeys)).slice(0, 20);
}

function sortKeys(_name: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)));
}

/** A folder of files named by `requestKey`: a provider's turns, and the requests to and answers of an agent. */
export class Journal {
  readonly #dir: string;
  #created: Promise<void> | undefined;

  constructor(dir: string) {
    this.#dir = resolve(dir);
  }

  requestFile(key: string): string {
    return join(this.#dir, 'requests', `${key}.md`);
  }

  answerFile(key: string): string {
    return join(this.#dir, 'answers', `${key}.json`);
  }

  /** Throws `InputError` when the folder cannot be made. */
  create(): Promise<void> {
    return (this.#created ??= this.#makeFolders().catch(this.#refuse));
  }

  /** A missing or damaged entry is null. */
  async readTurn(key: string): Promise<AssistantMessage | null> {
    try {
      const entry = entrySchema.parse(JSON.parse(await readFile(this.#turnFile(key), 'utf8')));
      return entry.key === key ? entry.message : null;
    } catch {
      return null;
    }
  }

  writeTurn(key: string, message: AssistantMessage): Promise<void> {
    return this.#write(this.#turnFile(key), `${JSON.stringify({ format_version: JOURNAL_VERSION, key, message })}\n`);
  }

  writeRequest(key: string, markdown: string): Promise<void> {
    return this.#write(this.requestFile(key), markdown);
  }

  /** The text that was first given under this key. */
  async keepFirst(key: string, text: string): Promise<string> {
    const file = join(this.#dir, 'turns', `${key}.txt`);
    return readFile(file, 'utf8').catch(() => this.#write(file, text).then(() => text));
  }

  #turnFile(key: string): string {
    return join(this.#dir, 'turns', `${key}.json`);
  }

  async #makeFolders(): Promise<void> {
    for (const folder of FOLDERS) await mkdir(join(this.#dir, folder), { recursive: true });
    // In a folder that holds anything else, `*` would hide the user's own files from git or replace their rules.
    const holdsOnlyJournal = (await readdir(this.#dir)).every((name) => FOLDERS.includes(name));
    if (holdsOnlyJournal) await writeFile(join(this.#dir, '.gitignore'), '*\n');
  }

  /** Renaming is atomic, so a killed run leaves the whole file or none. */
  async #write(file: string, text: string): Promise<void> {
    await this.create();
    const draft = `${file}.${randomUUID()}.tmp`;
    await writeFile(draft, text).catch(this.#refuse);
    await rename(draft, file).catch(this.#refuse);
  }

  readonly #refuse = (cause: unknown): never => {
    throw new InputError(`Cannot write to ${this.#dir} (${messageOf(cause)}). Name a writable folder.`, { cause });
  };
}
