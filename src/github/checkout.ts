import type { Source } from '../review/ports/source.js';
import { BlobReader } from '../sources/git-objects.js';
import { gitDiff, mergeBase, resolveCommit } from '../sources/git-repository.js';
import { gitSource } from '../sources/git.js';

/** Each answer is null when there is no checkout, no git, or not enough history. */
export interface Checkout {
  mergeBase(base: string, head: string): Promise<string | null>;
  diff(base: string, head: string, maxBytes: number): Promise<Uint8Array | null>;
  source(sha: string): Promise<Source | null>;
  /** A shallow checkout lacks the head commit, yet its test merge holds nearly all of that commit's files. */
  blob(id: string): Promise<Buffer | null>;
}

/** Only git's objects are read. The work tree holds GitHub's test merge, whose lines are not the head's. */
export function openCheckout(workspace: string | null, maxFileBytes: number): Checkout {
  const blobs = workspace === null ? null : new BlobReader(workspace, maxFileBytes);
  const ifPossible = async <T>(use: (dir: string) => Promise<T | null>) =>
    workspace === null ? null : use(workspace).catch(() => null);
  return {
    mergeBase: (base, head) => ifPossible((dir) => mergeBase(dir, base, head)),
    diff: (base, head, maxBytes) => ifPossible((dir) => gitDiff(dir, base, head, maxBytes)),
    source: (sha) =>
      ifPossible(async (dir) => ((await resolveCommit(dir, sha)) ? gitSource(dir, sha, maxFileBytes) : null)),
    async blob(id) {
      const blob = await blobs?.read(id);
      return blob instanceof Buffer ? blob : null;
    },
  };
}
