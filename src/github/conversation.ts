import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { GitHub } from './client.js';
import type { CommentEvent } from './event.js';
import { ask, isFault } from './failure.js';
import { commentSchema, type Comment } from './identity.js';

const RETRIES = 2;

/** One workflow's part in one pull request. */
export interface Conversation {
  github: GitHub;
  pullNumber: number;
  /** `lazycoder` or `lazycoder/<comment-id>`. It is in every marker, so two workflows leave each other alone. */
  name: string;
}

export function listComments({ github: { octokit, repo }, pullNumber }: Conversation): Promise<Comment[]> {
  return ask({ to: 'list the comments', needs: 'pull-requests: write' }, z.array(commentSchema), () =>
    octokit.paginate(octokit.rest.issues.listComments, { ...repo, issue_number: pullNumber, per_page: 100 }),
  );
}

/** Answers a comment where it was written. GitHub describes its route for replies as closed to installation tokens. */
export async function reply({ octokit, repo }: GitHub, { pullNumber, thread }: CommentEvent, body: string) {
  const { issues, pulls } = octokit.rest;
  await ask({ to: 'reply to the command', needs: 'pull-requests: write' }, z.unknown(), () =>
    thread
      ? pulls.createReviewComment({
          ...repo,
          pull_number: pullNumber,
          in_reply_to: thread.rootId,
          commit_id: thread.headSha,
          path: thread.path,
          body,
        })
      : issues.createComment({ ...repo, issue_number: pullNumber, body }),
  );
}

/**
 * Decides, acts, and returns the decision. After a failed write it decides anew: the write may have happened all the
 * same, or somebody may have deleted the comment that it was for.
 */
export async function decideThenAct<T>(
  github: GitHub,
  decide: () => Promise<T>,
  act: (decision: T) => Promise<void>,
): Promise<T> {
  for (let retries = 0; ; retries++) {
    const decision = await decide();
    try {
      await act(decision);
      return decision;
    } catch (error) {
      if (retries === RETRIES || !(isFault(error, 'not-found') || isFault(error, 'unavailable'))) throw error;
      await sleep(github.backoff(retries) * 1000);
    }
  }
}
