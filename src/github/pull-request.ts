import { z } from 'zod';
import type { Description } from '../domain/change.js';
import type { GitHub } from './client.js';
import { shaSchema } from './event.js';
import { askFor } from './failure.js';

/** A pull request as it is now, which may be later than the event. */
export interface PullRequest {
  number: number;
  baseSha: string;
  headSha: string;
  description: Description;
  changedFiles: number;
}

const pullSchema = z.object({
  title: z.string(),
  body: z.string().nullable(),
  base: z.object({ sha: shaSchema }),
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
    baseSha: pull.base.sha,
    headSha: pull.head.sha,
    description: { title: pull.title, body: pull.body ?? '' },
    changedFiles: pull.changed_files,
  };
}

export async function fetchMergeBase({ octokit, repo }: GitHub, baseSha: string, headSha: string): Promise<string> {
  const comparison = await askFor(
    { to: 'find the merge base', needs: 'contents: read' },
    z.object({ merge_base_commit: z.object({ sha: shaSchema }) }),
    octokit.rest.repos.compareCommitsWithBasehead({ ...repo, basehead: `${baseSha}...${headSha}`, per_page: 1 }),
  );
  return comparison.merge_base_commit.sha;
}
