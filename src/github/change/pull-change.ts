import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { readGitDiff } from '../../diff/read-diff.js';
import type { Change, Description } from '../../domain/change.js';
import { InputError, messageOf } from '../../domain/errors.js';
import type { Limits } from '../../domain/guardrails.js';
import type { Snapshot } from '../../review/ports/source.js';
import type { GitHub } from '../api/client.js';
import { fetchClosedIssues } from '../api/closed-issues.js';
import type { PullEvent } from '../api/event.js';
import { fetchPullRequest, type PullRequest } from '../api/pull-request.js';
import { askFor, isFault } from '../api/request.js';
import { shaSchema, streamSchema } from '../api/schemas.js';
import { fetchListedChange, type RemoteSides } from './file-list.js';
import type { Checkout, Repository } from './repository.js';
import { refuseLargeDiff, refuseManyFiles } from './size-limits.js';

interface Reading {
  change: Change;
  readFrom: "GitHub's diff" | 'git' | "GitHub's list of files";
}

interface FetchedChange extends Reading {
  kind: 'change';
  description: Description;
  /** The merge base, whose line numbers the change's old side has. */
  base: Snapshot & { sha: string };
  head: Snapshot & { sha: string };
  warnings: string[];
}

type PullChange =
  | FetchedChange
  /** The head has moved on, and the event's commit can no longer be read. */
  | { kind: 'outrun'; reason: string };

interface Origins {
  github: GitHub;
  event: PullEvent;
  pull: PullRequest;
  checkout: Checkout;
  remote: RemoteSides;
  mergeBase: string | null;
  limits: Limits;
}

const OUTRUN =
  'The pull request has moved on to a newer commit, which has its own run, and this one is too large to fetch by itself.';

/** The change of the event's commit, and never that of another. `pull` is as it was a moment ago. */
export async function fetchPullChange(
  repository: Repository,
  event: PullEvent,
  pull: PullRequest,
  limits: Limits,
): Promise<PullChange> {
  const { github, checkout } = repository;
  refuseManyFiles(event.changedFiles, limits);
  const target = pull.headSha === event.headSha ? pull.baseSha : event.baseSha;
  const { mergeBase, commits, warnings } = await findMergeBase(github, checkout, target, event.headSha);

  const shas = { base: mergeBase ?? target, head: event.headSha };
  const remote = { base: repository.remote(shas.base), head: repository.remote(shas.head) };
  const reading = await readChange({ github, event, pull, checkout, remote, mergeBase, limits });
  if (!reading) return { kind: 'outrun', reason: OUTRUN };
  const { length: files } = reading.change.files;
  refuseManyFiles(files, limits);
  for (const commit of Object.values(remote)) commit.anticipate(files);

  const snapshot = async (sha: string) => ({ sha, source: await repository.source(sha) });
  const said = { ...pull.description, commits };
  const [base, head, month, closed] = await Promise.all([
    snapshot(shas.base),
    snapshot(shas.head),
    fetchMonth(github, shas.head),
    fetchClosedIssues(github, said),
  ]);
  return {
    kind: 'change',
    ...reading,
    description: { ...said, issues: closed.issues },
    base,
    head: { ...head, month },
    warnings: [...warnings, ...closed.warnings],
  };
}

/** GitHub is asked first, because a shallow clone may lack the best ancestor. */
async function findMergeBase(github: GitHub, checkout: Checkout, base: string, head: string) {
  try {
    return { ...(await fetchComparison(github, base, head)), warnings: [] };
  } catch (error) {
    const mergeBase = await checkout.mergeBase(base, head);
    const warning = `${messageOf(error)} Links to removed lines go to the base branch and may be off.`;
    return { mergeBase, commits: [], warnings: mergeBase ? [] : [warning] };
  }
}

const comparisonSchema = z.object({
  merge_base_commit: z.object({ sha: shaSchema }),
  commits: z.array(z.object({ parents: z.array(z.unknown()), commit: z.object({ message: z.string() }) })),
});

/** The merge base, and the messages of the first hundred commits since. */
async function fetchComparison({ octokit, repo }: GitHub, baseSha: string, headSha: string) {
  const comparison = await askFor(
    { to: 'find the merge base', needs: 'contents: read' },
    comparisonSchema,
    octokit.rest.repos.compareCommitsWithBasehead({ ...repo, basehead: `${baseSha}...${headSha}`, per_page: 100 }),
  );
  return {
    mergeBase: comparison.merge_base_commit.sha,
    commits: comparison.commits.filter(({ parents }) => parents.length < 2).map(({ commit }) => commit.message),
  };
}

/** A review can do without it. */
function fetchMonth({ octokit, repo }: GitHub, sha: string): Promise<string | null> {
  return askFor(
    { to: 'read the head commit', needs: 'contents: read' },
    z.object({ committer: z.object({ date: z.iso.datetime({ offset: true }) }) }),
    octokit.rest.git.getCommit({ ...repo, commit_sha: sha }),
  ).then(
    ({ committer }) => committer.date.slice(0, 'YYYY-MM'.length),
    () => null,
  );
}

/** The calls for a pull request follow its head, so what they return counts only if the head stood still. */
async function readChange(origins: Origins): Promise<Reading | null> {
  const { github, event, pull, checkout, remote, mergeBase, limits } = origins;
  const headStands = async () => (await fetchPullRequest(github, pull.number)).headSha === event.headSha;

  const current = pull.headSha === event.headSha;
  const pullDiff = current ? await fetchPullDiff(github, pull.number, pull.changedFiles) : null;
  const stands = current && (await headStands());
  const diff = stands ? pullDiff : await fetchCommitDiff(github, event.baseSha, event.headSha, event.changedFiles);
  const served = parse(diff, limits);
  if (served) return { change: served, readFrom: "GitHub's diff" };

  const local = mergeBase && parse(await checkout.diff(mergeBase, event.headSha, limits.diff_bytes), limits);
  if (local) return { change: local, readFrom: 'git' };

  if (!stands) return null;
  const listed = await fetchListedChange(github, pull, remote, limits);
  return (await headStands()) ? { change: listed, readFrom: "GitHub's list of files" } : null;
}

/** Null for a diff that cannot be read, since the next origin may still have the change. */
function parse(diff: Uint8Array | null, limits: Limits): Change | null {
  if (!diff) return null;
  refuseLargeDiff(diff.length, limits);
  try {
    return readGitDiff(diff, limits);
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

/** The bytes as they are: Octokit would decode them as UTF-8, whatever the files hold. */
const AS_DIFF = { mediaType: { format: 'diff' }, request: { parseSuccessResponseBody: false } };

/** Follows the pull request's head, wherever that is. Null when GitHub will not serve it whole. */
function fetchPullDiff({ octokit, repo }: GitHub, number: number, files: number): Promise<Buffer | null> {
  const request = octokit.rest.pulls.get({ ...repo, pull_number: number, ...AS_DIFF });
  return wholeDiff(request, 'pull-requests: write', files);
}

/** From the merge base of two commits to the second. Null when GitHub will not serve it whole. */
function fetchCommitDiff(github: GitHub, base: string, head: string, files: number): Promise<Buffer | null> {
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
