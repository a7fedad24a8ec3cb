import { buffer } from 'node:stream/consumers';
import type { GitHub } from './client.js';
import { askFor, isFault } from './failure.js';
import { streamSchema } from './schemas.js';

/** The bytes as they are: Octokit would decode them as UTF-8, whatever the files hold. */
const AS_DIFF = { mediaType: { format: 'diff' }, request: { parseSuccessResponseBody: false } };

/** Follows the pull request's head, wherever that is. Null when GitHub will not serve it whole. */
export function fetchPullDiff({ octokit, repo }: GitHub, number: number, files: number): Promise<Buffer | null> {
  const request = octokit.rest.pulls.get({ ...repo, pull_number: number, ...AS_DIFF });
  return wholeDiff(request, 'pull-requests: write', files);
}

/** From the merge base of two commits to the second. Null when GitHub will not serve it whole. */
export function fetchCommitDiff(github: GitHub, base: string, head: string, files: number): Promise<Buffer | null> {
  const { octokit, repo } = github;
  const request = octokit.rest.repos.compareCommitsWithBasehead({ ...repo, basehead: `${base}...${head}`, ...AS_DIFF });
  return wholeDiff(request, 'contents: read', files);
}

async function wholeDiff(request: Promise<{ data: unknown }>, needs: string, files: number): Promise<Buffer | null> {
  try {
    const diff = await buffer(await askFor({ to: 'fetch the diff', needs }, streamSchema, request));
    const headers = `\n${diff.toString('latin1')}`.split('\ndiff --git ').length - 1;
    return headers >= files ? diff : null;
  } catch (error) {
    if (isFault(error, 'too-large')) return null;
    throw error;
  }
}
