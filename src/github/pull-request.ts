import { z } from 'zod';
import type { Description } from '../domain/change.js';
import type { GitHub } from './client.js';
import { shaSchema, type PullEvent, type Restriction } from './event.js';
import { askFor } from './failure.js';

/** A pull request as it is now, which may be later than the event. */
export interface PullRequest {
  number: number;
  /** Null for a deleted account. */
  author: string | null;
  state: 'open' | 'draft' | 'closed';
  baseBranch: string;
  baseSha: string;
  headSha: string;
  description: Description;
  changedFiles: number;
}

const pullSchema = z.object({
  title: z.string(),
  body: z.string().nullable(),
  user: z.object({ login: z.string() }).nullable(),
  state: z.enum(['open', 'closed']),
  draft: z.boolean().default(false),
  base: z.object({ ref: z.string(), sha: shaSchema }),
  head: z.object({ sha: shaSchema }),
  changed_files: z.int().nonnegative(),
});

export async function fetchPullRequest({ octokit, repo }: GitHub, number: number): Promise<PullRequest> {
  const pull = await askFor(
    { to: `read pull request ${number}`, needs: 'pull-requests: write' },
    pullSchema,
    octokit.rest.pulls.get({ ...repo, pull_number: number }),
  );
  return {
    number,
    author: pull.user?.login ?? null,
    state: pull.state === 'open' && pull.draft ? 'draft' : pull.state,
    baseBranch: pull.base.ref,
    baseSha: pull.base.sha,
    headSha: pull.head.sha,
    description: { title: pull.title, body: pull.body ?? '' },
    changedFiles: pull.changed_files,
  };
}

/** For a run whose event names no commit, and which therefore takes the pull request as it finds it. */
export function eventOf({ number, baseSha, headSha, changedFiles }: PullRequest, restricted: Restriction): PullEvent {
  return { number, baseSha, headSha, changedFiles, restricted };
}

export async function fetchMergeBase({ octokit, repo }: GitHub, baseSha: string, headSha: string): Promise<string> {
  const comparison = await askFor(
    { to: 'find the merge base', needs: 'contents: read' },
    z.object({ merge_base_commit: z.object({ sha: shaSchema }) }),
    octokit.rest.repos.compareCommitsWithBasehead({ ...repo, basehead: `${baseSha}...${headSha}`, per_page: 1 }),
  );
  return comparison.merge_base_commit.sha;
}
