import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { GitHub } from './client.js';
import { ask, isFault } from './failure.js';
import { fetchOwnLogin } from './identity.js';
import { fetchPullRequest } from './pull-request.js';

const MARKER = '<!-- lazycoder -->';
const RETRIES = 2;

/** GitHub refuses a comment of more than 65,536 characters, and the marker takes some. */
export const MAX_COMMENT_CHARS = 65_000;

export interface StickyComment {
  pullNumber: number;
  /** The commit that the text speaks of. */
  headSha: string;
  markdown: string;
}

export type CommentOperation =
  | { kind: 'create'; body: string }
  | { kind: 'update'; id: number; body: string }
  | { kind: 'keep' }
  /** The pull request has moved on, and the comment belongs to the run for its new head. */
  | { kind: 'superseded'; by: string };

const commentSchema = z.object({
  id: z.int(),
  body: z.string().default(''),
  user: z.object({ login: z.string() }).nullable(),
});
type Comment = z.infer<typeof commentSchema>;

/**
 * Leaves one comment with this text, and says what that took. After a failed write it looks again before it
 * writes again: the write may have happened all the same, or somebody may have deleted the comment.
 */
export async function postStickyComment(github: GitHub, comment: StickyComment): Promise<CommentOperation> {
  for (let retries = 0; ; retries++) {
    const existing = await findOwnComment(github, comment.pullNumber);
    const { headSha } = await fetchPullRequest(github, comment.pullNumber);
    const operation = decide(comment, existing, headSha);
    try {
      await act(github, comment.pullNumber, operation);
      return operation;
    } catch (error) {
      const deleted = operation.kind === 'update' && isFault(error, 'not-found');
      if (retries === RETRIES || !(deleted || isFault(error, 'unavailable'))) throw error;
      await sleep(github.backoff(retries) * 1000);
    }
  }
}

function decide(comment: StickyComment, existing: Comment | undefined, currentHead: string): CommentOperation {
  if (currentHead !== comment.headSha) return { kind: 'superseded', by: currentHead };
  const body = `${MARKER}\n${comment.markdown}`;
  if (!existing) return { kind: 'create', body };
  return existing.body === body ? { kind: 'keep' } : { kind: 'update', id: existing.id, body };
}

async function act({ octokit, repo }: GitHub, pullNumber: number, operation: CommentOperation): Promise<void> {
  if (operation.kind !== 'create' && operation.kind !== 'update') return;
  const { issues } = octokit.rest;
  await ask({ to: 'post the comment', needs: 'pull-requests: write' }, z.unknown(), () =>
    operation.kind === 'create'
      ? issues.createComment({ ...repo, issue_number: pullNumber, body: operation.body })
      : issues.updateComment({ ...repo, comment_id: operation.id, body: operation.body }),
  );
}

/** Anyone can paste the marker, so the author must match too. */
async function findOwnComment(github: GitHub, pullNumber: number): Promise<Comment | undefined> {
  const { octokit, repo } = github;
  const comments = await ask({ to: 'list the comments', needs: 'pull-requests: write' }, z.array(commentSchema), () =>
    octokit.paginate(octokit.rest.issues.listComments, { ...repo, issue_number: pullNumber, per_page: 100 }),
  );
  const marked = comments.filter((comment) => comment.body.startsWith(MARKER));
  if (marked.length === 0) return undefined;
  const login = await fetchOwnLogin(github);
  return marked.find((comment) => comment.user?.login === login);
}
