import { z } from 'zod';
import { clip, collapseSpace } from '../../domain/text.js';
import { visible } from '../../render/inert.js';
import type { GitHub } from './client.js';
import { ask, askFor, decideThenAct } from './request.js';

const MAX_DESCRIPTION_CHARS = 140;
const PAGE_SIZE = 100;
const NEEDS = 'statuses: write';

/** GitHub refuses a description with a character that takes four bytes. */
const FOUR_BYTES = /[\u{10000}-\u{10FFFF}]/gu;

export interface CommitStatus {
  state: 'success' | 'failure' | 'error';
  description: string;
  url: string | null;
}

export async function setCommitStatus(github: GitHub, sha: string, name: string, status: CommitStatus): Promise<void> {
  const description = clip(visible(collapseSpace(status.description)).replace(FOUR_BYTES, '?'), MAX_DESCRIPTION_CHARS);
  const request = { ...github.repo, sha, context: name, state: status.state, description, target_url: status.url };
  const write = async () => {
    await ask({ to: 'set the commit status', needs: NEEDS }, z.unknown(), () =>
      github.octokit.rest.repos.createCommitStatus(request),
    );
  };
  // A second status of the same name only replaces the first, so a retry has nothing to look for.
  await decideThenAct(github, () => Promise.resolve(), write);
}

/** The state of the commit's latest status of this name, or null if it has none. */
export async function fetchStatusState({ octokit, repo }: GitHub, sha: string, name: string): Promise<string | null> {
  for (let page = 1; ; page++) {
    const { statuses } = await askFor(
      { to: 'read the commit status', needs: NEEDS },
      z.object({ statuses: z.array(z.object({ context: z.string(), state: z.string() })) }),
      octokit.rest.repos.getCombinedStatusForRef({ ...repo, ref: sha, per_page: PAGE_SIZE, page }),
    );
    const ours = statuses.find(({ context }) => context.toLowerCase() === name.toLowerCase());
    if (ours || statuses.length < PAGE_SIZE) return ours?.state ?? null;
  }
}
