import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { sha256 } from '../domain/hash.js';
import { memorySchema, NO_MEMORY, type Memory } from '../review/memory/memory.js';

const KEPT_MILLISECONDS = 30 * 24 * 60 * 60 * 1000;

/** The user's own cache folder. A relative one is passed over, since it could lie in the change under review. */
export function cacheFolder({ XDG_CACHE_HOME, LOCALAPPDATA, HOME }: Record<string, string | undefined>): string | null {
  const home = [XDG_CACHE_HOME, LOCALAPPDATA, HOME && join(HOME, '.cache')].find((dir) => dir && isAbsolute(dir));
  return home ? join(home, 'lazycoder') : null;
}

/** The memory of one local change, which a pull request keeps in its comment. */
export class MemoryCache {
  readonly #folder: string;
  readonly #file: string;
  readonly #laterFile: string | null;

  /** What is written is kept under `laterKey` too, if there is one. */
  constructor(cache: string, key: unknown, laterKey?: unknown) {
    this.#folder = join(cache, 'reviews');
    const fileOf = (name: unknown) => join(this.#folder, `${sha256(JSON.stringify(name)).slice(0, 32)}.json`);
    this.#file = fileOf(key);
    this.#laterFile = laterKey === undefined ? null : fileOf(laterKey);
  }

  /** A missing or damaged entry only costs a whole review. */
  async read(): Promise<Memory> {
    try {
      return memorySchema.parse(JSON.parse(await readFile(this.#file, 'utf8')));
    } catch {
      return NO_MEMORY;
    }
  }

  /** A comment is rewritten and so repeats what was fixed. A terminal has said it once, which is enough. */
  async write(memory: Memory): Promise<void> {
    // Entries quote the user's code.
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    for (const file of [this.#file, this.#laterFile].filter((name) => name !== null)) {
      const draft = `${file}.${randomUUID()}.tmp`;
      await writeFile(draft, JSON.stringify({ ...memory, fixed: [] }));
      await rename(draft, file);
    }
    // Another run may be sweeping too.
    await Promise.allSettled((await readdir(this.#folder)).map((name) => removeIfOld(join(this.#folder, name))));
  }
}

async function removeIfOld(file: string): Promise<void> {
  if (Date.now() - (await stat(file)).mtimeMs > KEPT_MILLISECONDS) await rm(file);
}
