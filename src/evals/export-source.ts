import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Source } from '../review/ports/source.js';

/** Writes the files that look-ups can read, so that an agent sees what any other model sees: text, and no history. */
export async function exportSource(source: Source, folder: string): Promise<void> {
  for (const name of (await source.list('')).entries) {
    const file = await source.read(name);
    if (file.kind !== 'text') continue;
    const target = path.join(folder, name);
    await mkdir(path.dirname(target), { recursive: true });
    await writeFile(target, file.text);
  }
}
