import { z } from 'zod';
import { counted } from '../domain/text.js';
import { decideThenAct, type Conversation } from './conversation.js';
import { ask } from './failure.js';
import { commentSchema, ownComments } from './identity.js';
import {
  planInline,
  STANDINGS,
  type InlinePlan,
  type InlineReview,
  type InlineText,
  type PostedInline,
} from './inline-plan.js';
import { settleThreads } from './review-threads.js';

const NEEDS = 'pull-requests: write';

const inlineSchema = commentSchema.extend({ node_id: z.string() });

/** Brings the comments on the diff's lines up to date with a review. */
export async function postInlineComments(conversation: Conversation, review: InlineReview): Promise<void> {
  await decideThenAct(
    conversation.github,
    async () => planInline(review, await listPostedInline(conversation)),
    async ({ create, update }) => {
      for (const comment of update) await edit(conversation, comment);
      await settleThreads(conversation, new Map(update.map(({ nodeId, standing }) => [nodeId, standing !== 'open'])));
      if (create.length > 0) await submit(conversation, review.headSha, create);
    },
  );
}

/** This workflow's comments on findings, known by marker and author alone, so that a lost state repeats nothing. */
export async function listPostedInline(conversation: Conversation): Promise<PostedInline[]> {
  const { github, pullNumber } = conversation;
  const { octokit, repo } = github;
  const comments = await ask({ to: 'list the inline comments', needs: NEEDS }, z.array(inlineSchema), () =>
    octokit.paginate(octokit.rest.pulls.listReviewComments, { ...repo, pull_number: pullNumber, per_page: 100 }),
  );
  const opening = openingOf(conversation);
  return (await ownComments(github, comments, opening)).flatMap(({ id, node_id: nodeId, body }) => {
    const [, fingerprint, word, markdown = ''] = /^(\w+) (\w+) -->\r?\n(.*)/s.exec(body.slice(opening.length)) ?? [];
    const standing = STANDINGS.find((known) => known === word);
    return fingerprint && standing ? [{ id, nodeId, fingerprint, standing, markdown }] : [];
  });
}

/** Always a plain comment: the verdict is the check's to give, and approving is for people. */
async function submit(conversation: Conversation, headSha: string, comments: InlinePlan['create']): Promise<void> {
  const { github, pullNumber, name } = conversation;
  await ask({ to: 'post the inline comments', needs: NEEDS }, z.unknown(), () =>
    github.octokit.rest.pulls.createReview({
      ...github.repo,
      pull_number: pullNumber,
      commit_id: headSha,
      event: 'COMMENT',
      body: `\`${name}\` commented on ${counted(comments.length, 'new finding')}. The verdict is in its summary.`,
      comments: comments.map((comment) => ({ ...comment.anchor, body: bodyOf(conversation, comment) })),
    }),
  );
}

async function edit(conversation: Conversation, comment: PostedInline): Promise<void> {
  const { octokit, repo } = conversation.github;
  await ask({ to: 'update an inline comment', needs: NEEDS }, z.unknown(), () =>
    octokit.rest.pulls.updateReviewComment({ ...repo, comment_id: comment.id, body: bodyOf(conversation, comment) }),
  );
}

function bodyOf(conversation: Conversation, { fingerprint, standing, markdown }: InlineText): string {
  return `${openingOf(conversation)}${fingerprint} ${standing} -->\n${markdown}`;
}

function openingOf({ name }: Conversation): string {
  return `<!-- ${name} finding `;
}
