import { z } from 'zod';
import type { GitHub } from '../api/client.js';
import { ask } from '../api/request.js';
import { userSchema } from '../api/schemas.js';
import type { InlineComment } from './inline-comments.js';

const reactionSchema = z.object({ content: z.string(), user: userSchema });

/** A comment only counts its reactions, so who gave them costs a request. */
export async function listReactions({ octokit, repo }: GitHub, { id: comment_id, reactions }: InlineComment) {
  if (reactions?.total_count === 0) return [];
  return ask({ to: 'list the reactions', needs: 'pull-requests: read' }, z.array(reactionSchema), () =>
    octokit.paginate(octokit.rest.reactions.listForPullRequestReviewComment, { ...repo, comment_id, per_page: 100 }),
  );
}
