import pLimit from 'p-limit';
import { unpackBlobs } from './archive.js';
import type { GitHub } from './client.js';
import { fetchArchive, fetchBlob } from './git-data.js';

/** A workflow's token has 1,000 requests an hour for the whole repository, and other jobs need theirs. */
const MAX_REQUESTS = 300;
const PARALLEL_REQUESTS = 4;
export const MAX_ARCHIVE_BYTES = 256 * 2 ** 20;

/** Git looks this far for a NUL to call a file binary. */
const SNIFFED_BYTES = 8000;

/** File contents by blob id, so that a run's commits share whatever they have in common. */
export interface BlobStore {
  holds(sha: string): boolean;
  /** Of a blob above `maxFileBytes`, an archive leaves only the opening. */
  get(sha: string): Promise<Buffer>;
  /** Keeps as much as arrives. What is still missing afterwards can be asked for singly. */
  addArchive(commit: string): Promise<void>;
}

export function blobStore(github: GitHub, maxFileBytes: number): BlobStore {
  const blobs = new Map<string, Promise<Buffer>>();
  const inTurn = pLimit(PARALLEL_REQUESTS);
  let requests = 0;

  function keep(sha: string, bytes: Buffer): void {
    const kept = bytes.length > maxFileBytes ? Buffer.from(bytes.subarray(0, SNIFFED_BYTES)) : bytes;
    blobs.set(sha, Promise.resolve(kept));
  }

  async function request(sha: string): Promise<Buffer> {
    if (++requests > MAX_REQUESTS)
      throw new Error(`A run reads at most ${MAX_REQUESTS} files through the API; check out the repository first.`);
    return inTurn(() => fetchBlob(github, sha));
  }

  return {
    holds: (sha) => blobs.has(sha),
    async get(sha) {
      const blob = blobs.get(sha) ?? request(sha);
      blobs.set(sha, blob);
      try {
        return await blob;
      } catch (error) {
        if (blobs.get(sha) === blob) blobs.delete(sha);
        throw error;
      }
    },
    addArchive: (commit) =>
      fetchArchive(github, commit)
        .then((archive) => unpackBlobs(archive, MAX_ARCHIVE_BYTES, keep))
        .catch(() => undefined),
  };
}

export function looksBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, SNIFFED_BYTES).includes(0);
}
