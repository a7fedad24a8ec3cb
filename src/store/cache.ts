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
  readonly #files: string[];

  /** It is kept under every key, and read from the first that has an entry. */
  constructor(cache: string, keys: readonly unknown[]) {
    this.#folder = join(cache, 'reviews');
    this.#files = keys.map((key) => join(this.#folder, `${sha256(JSON.stringify(key)).slice(0, 32)}.json`));
  }

  /** A missing or damaged entry only costs a whole review. */
  async read(): Promise<Memory> {
    const entries = await Promise.allSettled(
      this.#files.map(async (file) => memorySchema.parse(JSON.parse(await readFile(file, 'utf8')))),
    );
    return entries.find((entry) => entry.status === 'fulfilled')?.value ?? NO_MEMORY;
  }

  /** A comment is rewritten and so repeats what was fixed. A terminal has said it once, which is enough. */
  async write(memory: Memory): Promise<void> {
    // Entries quote the user's code.
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    for (const file of this.#files) {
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
