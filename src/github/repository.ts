import type { Source } from '../review/ports/source.js';
import { githubSource } from '../sources/github.js';
import { openCheckout, type Checkout } from './checkout.js';
import type { GitHub } from './client.js';
import { remoteCommits, type FetchedCommit } from './remote-commit.js';

/** The commits of the repository that a run is in. Whatever was read once costs no second request. */
export interface Repository {
  github: GitHub;
  checkout: Checkout;
  remote(sha: string): FetchedCommit;
  /** From git when the checkout has the commit, and otherwise from the API. */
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
