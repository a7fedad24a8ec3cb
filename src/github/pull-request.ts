import { z } from 'zod';
import type { Description } from '../domain/change.js';
import type { GitHub } from './client.js';
import type { PullEvent, Restriction } from './event.js';
import { askFor } from './failure.js';
import { shaSchema } from './schemas.js';

/** What a stack needs to know of each of its pull requests. */
export interface Layer {
  number: number;
  /** Null for a deleted account. */
  author: string | null;
  baseBranch: string;
  /** In lower case, since GitHub ignores the case of a label. */
  labels: string[];
}

/** A pull request as it is now, which may be later than the event. */
export interface PullRequest extends Layer {
  state: 'open' | 'draft' | 'closed';
  defaultBranch: string;
  baseSha: string;
  headSha: string;
  description: Description;
  changedFiles: number;
}

export const layerSchema = z.object({
  number: z.int(),
  user: z.object({ login: z.string() }).nullable(),
  base: z.object({ ref: z.string(), sha: shaSchema, repo: z.object({ default_branch: z.string() }) }),
  labels: z.array(z.object({ name: z.string() })),
});

const pullSchema = layerSchema.extend({
  title: z.string(),
  body: z.string().nullable(),
  state: z.enum(['open', 'closed']),
  draft: z.boolean().default(false),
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
    ...toLayer(pull),
    state: pull.state === 'open' && pull.draft ? 'draft' : pull.state,
    defaultBranch: pull.base.repo.default_branch,
    baseSha: pull.base.sha,
    headSha: pull.head.sha,
    description: { title: pull.title, body: pull.body ?? '' },
    changedFiles: pull.changed_files,
  };
}

export function toLayer({ number, user, base, labels }: z.infer<typeof layerSchema>): Layer {
  return {
    number,
    author: user?.login ?? null,
    baseBranch: base.ref,
    labels: labels.map(({ name }) => name.toLowerCase()),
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
