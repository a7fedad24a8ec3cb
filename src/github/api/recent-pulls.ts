import { z } from 'zod';
import type { GitHub } from './client.js';
import { askFor } from './request.js';
import { shaSchema, userSchema } from './schemas.js';

export interface RecentPull {
  number: number;
  /** Null for a deleted account. */
  author: string | null;
  state: 'open' | 'merged' | 'closed';
  headSha: string;
}

const PAGE = 100;

const time = z.string().transform((text) => Date.parse(text));

const pullSchema = z.object({
  number: z.int(),
  user: userSchema,
  head: z.object({ sha: shaSchema }),
  created_at: time,
  updated_at: time,
  closed_at: time.nullable(),
  merged_at: time.nullable(),
});

/**
 * The pull requests that were opened, merged or closed since then, newest first. GitHub sorts only by the last update,
 * but anyone's comment is an update, so that only says where to stop.
 */
export async function listRecentPulls({ octokit, repo }: GitHub, since: Date): Promise<RecentPull[]> {
  // One that is updated meanwhile shifts the pages, and another is then listed twice.
  const recent = new Map<number, RecentPull>();
  for (let page = 1; ; page++) {
    const pulls = await askFor(
      { to: `list the pull requests of ${repo.owner}/${repo.repo}`, needs: 'pull-requests: read' },
      z.array(pullSchema),
      octokit.rest.pulls.list({ ...repo, state: 'all', sort: 'updated', direction: 'desc', per_page: PAGE, page }),
    );
    for (const { number, user, head, created_at, closed_at, merged_at } of pulls) {
      const state = merged_at !== null ? 'merged' : closed_at !== null ? 'closed' : 'open';
      if ((closed_at ?? created_at) >= since.getTime())
        recent.set(number, { number, author: user?.login ?? null, state, headSha: head.sha });
    }
    if (pulls.length < PAGE || pulls.some(({ updated_at }) => updated_at < since.getTime()))
      return [...recent.values()].sort((a, b) => b.number - a.number);
  }
}
