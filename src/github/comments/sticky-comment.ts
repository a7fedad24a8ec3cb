import { z } from 'zod';
import { fetchPullRequest, type PullRequest } from '../api/pull-request.js';
import { ask, decideThenAct } from '../api/request.js';
import { listComments, noteOwnLogin, ownComments, type Comment, type Conversation } from './conversation.js';

/** GitHub refuses a comment of more than 65,536 characters, and the marker takes some. */
export const MAX_COMMENT_CHARS = 65_000;

/** What a review speaks of. */
export type Subject = Pick<PullRequest, 'headSha' | 'baseBranch'>;

interface StickyComment extends Subject {
  text: string;
  /** The body that the writer last saw, or null if it saw none. */
  replaces: string | null;
}

type CommentOperation =
  | { kind: 'create'; body: string }
  | { kind: 'update'; id: number; body: string }
  | { kind: 'keep' }
  /** Another run has written since the writer looked. */
  | { kind: 'contested' }
  /** The pull request has moved on, and the comment belongs to the run for what it is now. */
  | { kind: 'superseded' };

/** Oldest first. Two first runs can each create one, and the oldest is the one that is kept up to date. */
export function findStickyComments(conversation: Conversation, among: Comment[]): Promise<Comment[]> {
  return ownComments(conversation.github, among, markerOf(conversation));
}

export function sameSubject(a: Subject, b: Subject): boolean {
  return a.headSha === b.headSha && a.baseBranch === b.baseBranch;
}

/** Leaves one comment with this text, unless that would overwrite something newer, and says what that took. */
export function postStickyComment(conversation: Conversation, comment: StickyComment): Promise<CommentOperation> {
  return decideThenAct(
    conversation.github,
    () => decide(conversation, comment),
    (operation) => act(conversation, operation),
  );
}

/** GitHub has no conditional write, so the comment is the last thing read. */
async function decide(conversation: Conversation, comment: StickyComment): Promise<CommentOperation> {
  const pull = await fetchPullRequest(conversation.github, conversation.pullNumber);
  if (!sameSubject(pull, comment)) return { kind: 'superseded' };

  const [existing] = await findStickyComments(conversation, await listComments(conversation));
  const body = `${markerOf(conversation)}\n${comment.text}`;
  if (!existing) return { kind: 'create', body };
  if (existing.body === body) return { kind: 'keep' };
  return existing.body === comment.replaces ? { kind: 'update', id: existing.id, body } : { kind: 'contested' };
}

async function act({ github, pullNumber }: Conversation, operation: CommentOperation) {
  if (operation.kind !== 'create' && operation.kind !== 'update') return;
  const { octokit, repo } = github;
  const { issues } = octokit.rest;
  const response = await ask({ to: 'post the comment', needs: 'pull-requests: write' }, z.unknown(), () =>
    operation.kind === 'create'
      ? issues.createComment({ ...repo, issue_number: pullNumber, body: operation.body })
      : issues.updateComment({ ...repo, comment_id: operation.id, body: operation.body }),
  );
  noteOwnLogin(github, response);
}

function markerOf({ name }: Conversation): string {
  return `<!-- ${name} -->`;
}
