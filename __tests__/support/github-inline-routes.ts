import { inlinePayload, reactionPayload, reviewPayload } from './github-payloads.js';
import { ok, page, refusal, remove, REPO } from './github-responses.js';

const isText = (body) => Boolean(body) && body.length <= 65_536;
const unprocessable = (message) => refusal(422, 'Unprocessable Entity', [message]);

/**
 * Reviews and their comments. One anchor that cannot be placed fails the whole review, and is not named. Only the
 * patches that GitHub shows have places, so a file whose diff is too large has none.
 */
export function inlineRoutes(github, changedFiles) {
  const byId = (id) => github.pulls.flatMap(({ inline }) => inline).find((comment) => comment.id === Number(id));

  function createReview({ body: { comments = [], ...review }, token }) {
    if (review.event === 'APPROVE') return unprocessable('GitHub Actions is not permitted to approve pull requests.');
    if (![review, ...comments].every(({ body }) => isText(body))) return unprocessable('Body is not valid');
    if (!comments.every((comment) => isInDiff(comment, changedFiles())))
      return unprocessable('Line could not be resolved');

    const { commit_id = github.pull.head } = review;
    for (const comment of comments) github.addInline(token.login, { ...comment, commit_id });
    github.reviews.push({ ...review, commit_id, id: github.reviews.length + 1, author: token.login });
    return ok(reviewPayload(github.reviews.at(-1)));
  }

  return {
    [`POST ${REPO}/pulls/{pull_number}/reviews`]: { needs: 'pull-requests: write', answer: createReview },
    [`GET ${REPO}/pulls/{pull_number}/comments`]: {
      needs: 'pull-requests: read',
      answer: ({ url, params }) => page(url, github.numbered(params.pull_number).inline, inlinePayload),
    },
    [`GET ${REPO}/pulls/comments/{comment_id}/reactions`]: {
      needs: 'pull-requests: read',
      answer: ({ url, params }) => page(url, byId(params.comment_id).reactions ?? [], reactionPayload),
    },
    [`PATCH ${REPO}/pulls/comments/{comment_id}`]: {
      needs: 'pull-requests: write',
      answer: ({ params, body: { body } }) => {
        const comment = byId(params.comment_id);
        if (!comment) return refusal(404, 'Not Found');
        return isText(body) ? ok(inlinePayload(Object.assign(comment, { body }))) : unprocessable('Body is not valid');
      },
    },
    [`DELETE ${REPO}/pulls/comments/{comment_id}`]: {
      needs: 'pull-requests: write',
      answer: ({ params }) => remove(github.inline, params.comment_id),
    },
    [`POST ${REPO}/pulls/{pull_number}/comments`]: {
      needs: 'pull-requests: write',
      answer: ({ body: { body, in_reply_to }, token }) => {
        const first = byId(in_reply_to);
        if (!first || first.in_reply_to_id) return unprocessable('The parent comment is not valid');
        return { status: 201, body: inlinePayload(github.addReply(token.login, first, body)) };
      },
    },
  };
}

function isInDiff({ path, line, side = 'RIGHT', start_line, start_side }, files) {
  if (start_line !== undefined && (start_line >= line || start_side !== side)) return false;
  const patch = files.find(({ filename }) => filename === path)?.patch ?? '';
  const range = side === 'LEFT' ? /^@@ -(\d+)(?:,(\d+))? /gm : /^@@ \S+ \+(\d+)(?:,(\d+))? /gm;
  return [...patch.matchAll(range)].some(
    ([, first, count = 1]) => (start_line ?? line) >= Number(first) && line < Number(first) + Number(count),
  );
}
