import { z } from 'zod';
import { InputError } from '../../domain/errors.js';
import type { Source } from '../../review/ports/source.js';
import { githubSource } from '../../sources/github.js';
import type { GitHub } from '../api/client.js';
import { askFor, GitHubError } from '../api/request.js';
import { shaSchema } from '../api/schemas.js';
import { remoteCommits } from './remote-commit.js';

const LARGEST_FILE = 1_000_000;

const TOKEN_FAULTS: Partial<Record<GitHubError['fault'], string>> = {
  'not-found': 'that repository or ref does not exist, or the token cannot see it',
  forbidden: 'GitHub refused the token',
  'bad-token': 'GitHub rejected the token',
  'rate-limit': "GitHub's rate limit is reached",
};

/** The commit that a ref of another repository names now. `tokenPlace` is where the user can give a token. */
export async function openOtherRepository(
  { octokit, ...connection }: GitHub,
  { ref, ...repo }: GitHub['repo'] & { ref: string | undefined },
  tokenPlace: string,
): Promise<{ sha: string; source: Source }> {
  const to = `read ${repo.owner}/${repo.repo} on GitHub`;
  const [{ sha }] = await askFor(
    { to, needs: 'contents: read' },
    z.tuple([z.object({ sha: shaSchema })], z.unknown()),
    octokit.rest.repos.listCommits({ ...repo, ...(ref !== undefined && { sha: ref }), per_page: 1 }),
  ).catch((cause: unknown) => {
    if (!(cause instanceof GitHubError)) throw cause;
    const fault = TOKEN_FAULTS[cause.fault];
    const remedy = `Check the name, and set ${tokenPlace} to a token that can read its contents.`;
    throw new InputError(fault ? `Could not ${to}: ${fault}. ${remedy}` : cause.message, { cause });
  });
  const commit = remoteCommits({ ...connection, octokit, repo }, LARGEST_FILE)(sha);
  return { sha, source: githubSource(commit, LARGEST_FILE) };
}
