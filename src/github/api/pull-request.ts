import { z } from 'zod';
import type { Description } from '../../domain/change.js';
import type { GitHub } from './client.js';
import type { PullEvent, Restriction } from './event.js';
import { askFor } from './request.js';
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
  /** What GitHub's diff is against. It does not follow the base branch: see `fetchTip`. */
  baseSha: string;
  headSha: string;
  description: Description;
  changedFiles: number;
}

const layerSchema = z.object({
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

/** The commit that a branch is at now. */
export async function fetchTip({ octokit, repo }: GitHub, branch: string): Promise<string> {
  const ref = await askFor(
    { to: 'find the tip of the base branch', needs: 'contents: read' },
    z.object({ object: z.object({ sha: shaSchema }) }),
    octokit.rest.git.getRef({ ...repo, ref: `heads/${branch}` }),
  );
  return ref.object.sha;
}

function toLayer({ number, user, base, labels }: z.infer<typeof layerSchema>): Layer {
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

/** Each costs a request. */
const MAX_BRANCHES = 20;

interface Stack {
  /** The parents, then theirs, and so on. A branch can be the head of several pull requests. */
  generations: Layer[][];
  warnings: string[];
}

const listedSchema = layerSchema.extend({
  head: z.object({ ref: z.string(), repo: z.object({ full_name: z.string() }).nullable() }),
});

const TOO_DEEP = `Only ${MAX_BRANCHES} branches of the stack were followed, so labels further up do not apply.`;

/**
 * The open pull requests that `pull` is stacked on. The default branch ends a stack: a pull request that merges it
 * into a release branch is not the parent of all the others.
 */
export async function fetchStack(github: GitHub, pull: PullRequest): Promise<Stack> {
  const followed = new Set([pull.defaultBranch]);
  const generations: Layer[][] = [];
  let children: Layer[] = [pull];
  while (children.length > 0) {
    const parents: Layer[] = [];
    generations.push(parents);
    for (const { baseBranch } of children) {
      if (followed.has(baseBranch)) continue;
      if (followed.size > MAX_BRANCHES) return { generations, warnings: [TOO_DEEP] };
      followed.add(baseBranch);
      parents.push(...(await fetchPullsFrom(github, baseBranch)).filter(({ number }) => number !== pull.number));
    }
    children = parents;
  }
  return { generations, warnings: [] };
}

/** GitHub's filter goes by the owner, who may also own a fork with a branch of that name. */
async function fetchPullsFrom({ octokit, repo }: GitHub, branch: string): Promise<Layer[]> {
  const pulls = await askFor(
    { to: 'look for the parent pull request', needs: 'pull-requests: write' },
    z.array(listedSchema),
    octokit.rest.pulls.list({ ...repo, state: 'open', head: `${repo.owner}:${branch}`, per_page: 100 }),
  );
  const fullName = `${repo.owner}/${repo.repo}`.toLowerCase();
  return pulls
    .filter(({ head }) => head.ref === branch && head.repo?.full_name.toLowerCase() === fullName)
    .map(toLayer);
}
