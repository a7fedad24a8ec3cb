import { z } from 'zod';
import type { RemoteCommit, RemoteFile } from '../../sources/github.js';
import type { GitHub } from '../api/client.js';
import { askFor } from '../api/request.js';
import { shaSchema } from '../api/schemas.js';
import { blobStore, looksBinary, MAX_ARCHIVE_BYTES, type BlobStore } from './blob-store.js';

const FOLDER_MODE = '040000';

/** Past this many files of one commit, its archive is the cheaper way. */
const SINGLE_READS = 12;
const SINGLE_READS_OF_MANY = 2;

/** Only a tree too large for one answer is walked folder by folder. */
const MAX_FOLDER_REQUESTS = 100;

const treeSchema = z.object({
  tree: z.array(z.object({ path: z.string(), mode: z.string(), sha: shaSchema, size: z.int().default(0) })),
  truncated: z.boolean(),
});
type Tree = z.infer<typeof treeSchema>;

export interface FetchedCommit extends RemoteCommit {
  /** Says how many files may be read. If they are many, the archive is fetched that much sooner. */
  anticipate(files: number): void;
}

type LocalBlob = (id: string) => Promise<Buffer | null>;

/** Opens commits that share one cache and one allowance of requests. Nothing is fetched until it is asked for. */
export function remoteCommits(github: GitHub, maxFileBytes: number, local?: LocalBlob): (sha: string) => FetchedCommit {
  const blobs = blobStore(github, maxFileBytes);
  return (sha) => remoteCommit(github, sha, blobs, maxFileBytes, local);
}

function remoteCommit(
  github: GitHub,
  sha: string,
  blobs: BlobStore,
  maxFileBytes: number,
  local: LocalBlob | undefined,
): FetchedCommit {
  const tree = once(async () => {
    const { tree: entries, truncated } = await fetchTree(github, sha, 'recursive');
    const files = entries.filter((entry) => entry.mode !== FOLDER_MODE);
    return { files: new Map(files.map((file) => [file.path, file])), truncated };
  });
  const archive = once(async () => {
    const { files, truncated } = await tree();
    const bytes = [...files.values()].reduce((total, file) => total + file.size, 0);
    if (!truncated && bytes <= MAX_ARCHIVE_BYTES) await blobs.addArchive(sha);
  });
  const walk = folderWalker(github, sha);
  const wanted = new Set<string>();
  let singleReads = SINGLE_READS;

  async function expect(files: readonly RemoteFile[]): Promise<void> {
    const missing = files.filter((file) => !blobs.holds(file.sha));
    for (const file of missing) wanted.add(file.sha);
    if (missing.length > 0 && wanted.size > singleReads) await archive();
  }

  async function bytes(file: RemoteFile): Promise<Buffer> {
    const atHand = blobs.holds(file.sha) ? null : await local?.(file.sha);
    if (atHand) return atHand;
    await expect([file]);
    return blobs.get(file.sha);
  }

  return {
    tree,
    expect,
    bytes,
    anticipate(files) {
      if (files > SINGLE_READS) singleReads = SINGLE_READS_OF_MANY;
    },
    holds: (file) => blobs.holds(file.sha),
    async find(path) {
      const { files, truncated } = await tree();
      return files.get(path) ?? (truncated ? walk(path) : null);
    },
    async isBinary(file) {
      if (file.size <= maxFileBytes) return looksBinary(await bytes(file));
      await archive();
      return blobs.holds(file.sha) && looksBinary(await blobs.get(file.sha));
    },
  };
}

function fetchTree({ octokit, repo }: GitHub, sha: string, depth: 'recursive' | 'flat'): Promise<Tree> {
  const request = octokit.rest.git.getTree({
    ...repo,
    tree_sha: sha,
    ...(depth === 'recursive' && { recursive: '1' }),
  });
  return askFor({ to: "read the repository's tree", needs: 'contents: read' }, treeSchema, request);
}

function folderWalker(github: GitHub, root: string): (path: string) => Promise<RemoteFile | null> {
  const folders = new Map<string, Promise<Tree>>();

  function open(sha: string): Promise<Tree> {
    if (!folders.has(sha) && folders.size >= MAX_FOLDER_REQUESTS)
      throw new Error('The repository is too large to read through the API; check it out first.');
    const folder = folders.get(sha) ?? fetchTree(github, sha, 'flat');
    folders.set(sha, folder);
    return folder;
  }

  return async (path) => {
    let entry: RemoteFile | undefined = { path: '', mode: FOLDER_MODE, sha: root, size: 0 };
    for (const name of path.split('/')) {
      if (entry?.mode !== FOLDER_MODE) return null;
      const folder: Tree = await open(entry.sha);
      entry = folder.tree.find((child) => child.path === name);
    }
    return entry && entry.mode !== FOLDER_MODE ? { ...entry, path } : null;
  };
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}
