import { messageOf } from '../domain/errors.js';
import { compareText, counted } from '../domain/text.js';
import type { Listing, Match, Source, SourceFile } from '../review/ports/source.js';
import { ABSENT, BINARY, LINK, pathsWithin, SUBMODULE, tooLarge, toSourceFile, treePath } from './guard.js';
import { searchFiles } from './search.js';

export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

export interface RemoteFile {
  path: string;
  mode: string;
  sha: string;
  size: number;
}

/** A commit as GitHub's API serves it. Answers are cached, and a request that fails throws. */
export interface RemoteCommit {
  /** `truncated` when GitHub left files out. */
  tree(): Promise<{ files: ReadonlyMap<string, RemoteFile>; truncated: boolean }>;
  /** Also finds what a truncated tree left out. */
  find(path: string): Promise<RemoteFile | null>;
  bytes(file: RemoteFile): Promise<Uint8Array>;
  /** False also when that cannot be told. */
  isBinary(file: RemoteFile): Promise<boolean>;
  /** Says that all these files are about to be read, so that many can be fetched at once. */
  expect(files: readonly RemoteFile[]): Promise<void>;
  /** Whether reading the file would cost no request. */
  holds(file: RemoteFile): boolean;
}

/** One search must not use up the requests that a run has for reading. */
const FILES_FETCHED_PER_SEARCH = 20;

const TRUNCATED = 'the repository has more files than GitHub lists';

/** A commit read through GitHub's API, for a run with no checkout. */
export function githubSource(commit: RemoteCommit, maxBytes: number): Source {
  async function read(asked: string): Promise<SourceFile> {
    const path = treePath(asked);
    try {
      const file = path ? await commit.find(path) : null;
      if (!file) return ABSENT;
      if (file.mode === LINK_MODE) return LINK;
      if (file.mode === SUBMODULE_MODE) return SUBMODULE;
      return file.size > maxBytes ? tooLarge(maxBytes) : toSourceFile(await commit.bytes(file), maxBytes);
    } catch (error) {
      return { kind: 'unreadable', reason: messageOf(error) };
    }
  }

  /** A large file that is known to be binary hides no match. */
  async function readForSearch(path: string): Promise<SourceFile> {
    const file = await commit.find(path);
    return file && file.size > maxBytes && (await commit.isBinary(file)) ? BINARY : read(path);
  }

  async function filesUnder(folder: string): Promise<Listing<RemoteFile>> {
    try {
      const { files, truncated } = await commit.tree();
      const paths = pathsWithin(files.keys(), folder).filter((path) => treePath(path) === path);
      const entries = paths.sort(compareText).flatMap((path) => files.get(path) ?? []);
      return { entries, partial: truncated ? TRUNCATED : null };
    } catch (error) {
      return { entries: [], partial: messageOf(error) };
    }
  }

  async function list(folder: string): Promise<Listing<string>> {
    const { entries, partial } = await filesUnder(folder);
    return { entries: entries.map((file) => file.path), partial };
  }

  async function search(text: string, under: string, limit: number): Promise<Listing<Match>> {
    const listing = await filesUnder(under);
    const files = listing.entries.filter(({ mode }) => mode !== LINK_MODE && mode !== SUBMODULE_MODE);
    await commit.expect(files);

    const atHand = files.filter((file) => commit.holds(file));
    const missing = files.length - atHand.length;
    const tooMany = missing > FILES_FETCHED_PER_SEARCH;
    const paths = (tooMany ? atHand : files).map((file) => file.path);
    const found = await searchFiles(paths, readForSearch, text, limit);
    const gap = tooMany ? `${counted(missing, 'file')} could not be fetched; search a smaller folder` : null;
    return { entries: found.entries, partial: gap ?? listing.partial ?? found.partial };
  }

  return { read, list, search };
}
