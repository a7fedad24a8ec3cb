import type { Source } from '../../review/ports/source.js';
import { BlobReader } from '../../sources/git-objects.js';
import { gitDiff, mergeBase, resolveCommit } from '../../sources/git-repository.js';
import { gitSource } from '../../sources/git.js';
import { githubSource } from '../../sources/github.js';
import { isPartialClone, objectsOf } from '../../sources/partial-clone.js';
import type { GitHub } from '../api/client.js';
import { remoteCommits, type FetchedCommit } from './remote-commit.js';

/** The commits of the repository that a run is in. Whatever was read once costs no second request. */
export interface Repository {
  github: GitHub;
  checkout: Checkout;
  remote(sha: string): FetchedCommit;
  /** From git when the checkout has all of the commit, and otherwise from the API. */
  source(sha: string): Promise<Source>;
}

export function openRepository(github: GitHub, workspace: string | null, maxFileBytes: number): Repository {
  const checkout = openCheckout(workspace, maxFileBytes);
  const remote = bySha(remoteCommits(github, maxFileBytes, (id) => checkout.blob(id)));
  const source = bySha(async (sha) => (await checkout.source(sha)) ?? githubSource(remote(sha), maxFileBytes));
  return { github, checkout, remote, source };
}

function bySha<T>(open: (sha: string) => T): (sha: string) => T {
  const opened = new Map<string, T>();
  return (sha) => {
    const commit = opened.get(sha) ?? open(sha);
    opened.set(sha, commit);
    return commit;
  };
}

/** Each answer is null when there is no checkout, no git, or not enough history. */
export interface Checkout {
  mergeBase(base: string, head: string): Promise<string | null>;
  diff(base: string, head: string, maxBytes: number): Promise<Uint8Array | null>;
  source(sha: string): Promise<Source | null>;
  /** A shallow checkout lacks the head commit, yet its test merge holds nearly all of that commit's files. */
  blob(id: string): Promise<Buffer | null>;
}

/**
 * Only git's objects are read. The work tree holds GitHub's test merge, whose lines are not the head's. What a partial
 * clone lacks is left to the API, except for a diff, whose files git gets in one fetch.
 */
function openCheckout(workspace: string | null, maxFileBytes: number): Checkout {
  const blobs = workspace === null ? null : new BlobReader(workspace, maxFileBytes);
  const ifPossible = async <T>(use: (dir: string) => Promise<T | null>) =>
    workspace === null ? null : use(workspace).catch(() => null);
  const isPartial = ifPossible(isPartialClone);
  let checkedOut: Promise<ReadonlySet<string> | null> | undefined;

  const hasAllOf = async (dir: string, sha: string) =>
    (await isPartial) ? (await objectsOf(dir, sha)).missing.size === 0 : (await resolveCommit(dir, sha)) !== null;
  async function mayRead(id: string): Promise<boolean> {
    if (!(await isPartial)) return true;
    checkedOut ??= ifPossible(async (dir) => (await objectsOf(dir, 'HEAD')).present);
    return (await checkedOut)?.has(id) ?? false;
  }

  return {
    mergeBase: (base, head) => ifPossible((dir) => mergeBase(dir, base, head)),
    diff: (base, head, maxBytes) => ifPossible((dir) => gitDiff(dir, base, head, maxBytes)),
    source: (sha) => ifPossible(async (dir) => ((await hasAllOf(dir, sha)) ? gitSource(dir, sha, maxFileBytes) : null)),
    async blob(id) {
      const blob = (await mayRead(id)) ? await blobs?.read(id) : null;
      return blob instanceof Buffer ? blob : null;
    },
  };
}
