import { existsSync } from 'node:fs';
import { mkdtemp, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { makeIgnoredFolder } from '../store/ignored-folder.js';

/** Fills a folder unless it exists. It appears whole or not at all, so runs can be interrupted or overlap. */
export async function buildOnce(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
  if (existsSync(folder)) return;
  await makeIgnoredFolder(path.dirname(folder));
  const draft = await mkdtemp(`${folder}.partial-`);
  try {
    await fill(draft);
    await rename(draft, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}
