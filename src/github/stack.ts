import { z } from 'zod';
import type { GitHub } from './client.js';
import { askFor } from './failure.js';
import { layerSchema, toLayer, type Layer, type PullRequest } from './pull-request.js';

/** Each costs a request. */
const MAX_BRANCHES = 20;

export interface Stack {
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
