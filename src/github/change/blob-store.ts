import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import pLimit from 'p-limit';
import { Parser } from 'tar/parse';
import { z } from 'zod';
import type { GitHub } from '../api/client.js';
import { askFor } from '../api/request.js';
import { streamSchema } from '../api/schemas.js';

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

const NEEDS = 'contents: read';

const blobSchema = z
  .object({ encoding: z.literal('base64'), content: z.string() })
  .transform(({ content }) => Buffer.from(content, 'base64'));

function fetchBlob({ octokit, repo }: GitHub, sha: string): Promise<Buffer> {
  return askFor({ to: 'read a file', needs: NEEDS }, blobSchema, octokit.rest.git.getBlob({ ...repo, file_sha: sha }));
}

/** The commit as a gzipped tar, still to be read. */
export function fetchArchive({ octokit, repo, streamed }: GitHub, sha: string): Promise<AsyncIterable<Uint8Array>> {
  const request = octokit.rest.repos.downloadTarballArchive({ ...repo, ref: sha, request: streamed });
  return askFor({ to: "download the repository's archive", needs: NEEDS }, streamSchema, request);
}

/**
 * Hands over each regular file of a gzipped tar under its git blob id, until `maxBytes` have been unpacked.
 * Names are ignored on purpose: `.gitattributes` can drop or rewrite a file in an archive, and a pull request can
 * change `.gitattributes`. Only content that hashes to the id in the commit's tree is that file.
 */
export async function unpackBlobs(
  archive: AsyncIterable<Uint8Array>,
  maxBytes: number,
  onBlob: (sha: string, bytes: Buffer) => void,
): Promise<void> {
  const parser = new Parser({
    filter: (_path, entry) => 'type' in entry && entry.type === 'File',
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on('end', () => {
        const bytes = Buffer.concat(chunks);
        onBlob(createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'), bytes);
      });
      entry.on('data', (chunk) => chunks.push(chunk));
    },
  });

  await pipeline(archive, createGunzip(), async (tar: AsyncIterable<Buffer>) => {
    let unpacked = 0;
    for await (const chunk of tar) {
      unpacked += chunk.length;
      if (unpacked > maxBytes) throw new Error(`the archive holds more than ${maxBytes} bytes`);
      parser.write(chunk);
    }
  });
}
