import type { Stats } from 'node:fs';
import { lstat, readdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { compareText } from '../domain/text.js';
import type { Listing, Match, Source, SourceFile } from '../review/ports/source.js';
import { ABSENT, LINK, tooLarge, toSourceFile, treePath } from './guard.js';
import { searchFiles } from './search.js';

/** The files in a folder on disk. Links are listed but never followed. */
export function folderSource(root: string, maxBytes: number): Source {
  async function read(asked: string): Promise<SourceFile> {
    const path = treePath(asked);
    if (!path) return ABSENT;
    try {
      const stats = await inspect(root, path);
      if (stats?.isSymbolicLink()) return LINK;
      if (!stats?.isFile()) return ABSENT;
      return stats.size > maxBytes ? tooLarge(maxBytes) : toSourceFile(await readFile(join(root, path)), maxBytes);
    } catch (error) {
      return { kind: 'unreadable', reason: `could not be opened (${codeOf(error)})` };
    }
  }

  async function list(asked: string): Promise<Listing<string>> {
    const path = treePath(asked);
    const listing: Listing<string> = { entries: [], partial: null };
    if (path === null) return listing;
    try {
      const stats = await inspect(root, path);
      if (path === '' || stats?.isDirectory()) await walk(root, path, listing);
      else if (stats) listing.entries.push(path);
    } catch (error) {
      listing.partial = `${path} could not be opened (${codeOf(error)})`;
    }
    listing.entries.sort(compareText);
    return listing;
  }

  async function search(text: string, under: string, limit: number): Promise<Listing<Match>> {
    const files = await list(under);
    const matches = await searchFiles(files.entries, read, text, limit);
    return { ...matches, partial: matches.partial ?? files.partial };
  }

  return { read, list, search };
}

/** What is at a path, provided that only real folders lead to it. */
async function inspect(root: string, path: string): Promise<Stats | null> {
  let place = root;
  let stats: Stats | null = null;
  for (const part of path.split('/')) {
    if (stats && !stats.isDirectory()) return null;
    place = join(place, part);
    try {
      stats = await lstat(place);
    } catch (error) {
      if (['ENOENT', 'ENAMETOOLONG'].includes(codeOf(error))) return null;
      throw error;
    }
  }
  return stats;
}

async function walk(root: string, folder: string, listing: Listing<string>): Promise<void> {
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch((error: unknown) => {
    listing.partial = `${folder || 'the root'} could not be opened (${codeOf(error)})`;
    return [];
  });
  for (const entry of entries) {
    const path = posix.join(folder, entry.name);
    if (treePath(path) === null) continue;
    if (entry.isDirectory()) await walk(root, path, listing);
    else if (entry.isFile() || entry.isSymbolicLink()) listing.entries.push(path);
  }
}

/** The code alone, because the message holds an absolute path and reasons reach the model. */
function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? 'unknown error';
}
