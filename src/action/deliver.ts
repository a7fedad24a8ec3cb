import type { Change } from '../domain/change.js';
import { messageOf } from '../domain/errors.js';
import { isFault } from '../github/failure.js';
import { postInlineComments } from '../github/inline-comments.js';
import { planInline, type InlineReview } from '../github/inline-plan.js';
import { fetchPullRequest } from '../github/pull-request.js';
import { MAX_COMMENT_CHARS, postStickyComment, sameSubject, type Subject } from '../github/sticky-comment.js';
import { renderComment, type CommentOptions } from '../render/markdown/comment.js';
import { annotate } from './annotations.js';
import { recollect, stateLine, type Recollection, type Visit } from './recollect.js';
import { reconcile, type Review } from './reconcile.js';
import type { Reviewer } from './reviewer.js';

export interface Delivery {
  visit: Visit;
  change: Change;
  maxInline: number;
  fileUrl: CommentOptions['fileUrl'];
  reviewFrom: Reviewer;
}

export interface Delivered {
  /** With whatever another run stored meanwhile. */
  review: Review;
  outcome: 'posted' | 'superseded' | 'failed';
}

const ATTEMPTS = 3;

const READ_ONLY = {
  fork: 'Could not post the comment: GitHub gives a pull request from a fork a token that can only read.',
  dependabot: `Could not post the comment: Dependabot's token can only read unless the workflow's permissions have "pull-requests: write".`,
};

/**
 * Posts a review that began when the comments were as in `known`. It is paid for and the job summary will have it, so
 * nothing here may fail the run. The state is written last: a run that is cancelled halfway has then remembered no
 * finding that it did not post.
 */
export async function deliver(delivery: Delivery, own: Review, known: Recollection): Promise<Delivered> {
  const { visit } = delivery;
  let review = own;
  const fallBack = (error: unknown) => {
    const { restricted } = visit.event;
    const reason = restricted && isFault(error, 'forbidden') ? READ_ONLY[restricted] : messageOf(error);
    visit.log.warning(`${reason} The review is in the job summary.`);
    annotate(review.record.findings, visit.log);
  };

  try {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const latest = await recollect(visit);
      if (latest.state && latest.body !== known.body)
        review = await reconcile(review, latest.state, delivery.reviewFrom);
      known = latest;

      const onLines = inlineReview(delivery, review, known);
      const [inline] = await Promise.allSettled([postInline(visit, onLines)]);
      const unposted = inline.status === 'rejected' ? planInline(onLines, []).create : [];
      const owed = unposted.map(({ fingerprint }) => fingerprint);
      const { kind } = await postSummary(delivery, review, known, owed);
      if (kind === 'contested') continue;
      if (kind === 'superseded') return { review: own, outcome: kind };
      if (inline.status === 'rejected') fallBack(inline.reason);
      return { review, outcome: 'posted' };
    }
    throw new Error('Could not post the comment: other runs kept changing it. Give each workflow its own comment-id.');
  } catch (error) {
    fallBack(error);
    return { review, outcome: 'failed' };
  }
}

function inlineReview(
  { visit, change, maxInline }: Delivery,
  { record }: Review,
  { state }: Recollection,
): InlineReview {
  const { event, commands } = visit;
  return { record, change, headSha: event.headSha, maxInline, commands, owed: state?.inline_owed ?? [] };
}

async function postInline(visit: Visit, review: InlineReview): Promise<void> {
  const { conversation, event } = visit;
  const { record } = review;
  if ([record.findings, record.fixed, record.dismissed].every((list) => list.length === 0)) return;
  if (!sameSubject(await fetchPullRequest(conversation.github, event.number), subjectOf(visit))) return;
  await postInlineComments(conversation, review);
}

function postSummary({ visit, fileUrl }: Delivery, review: Review, known: Recollection, owed: string[]) {
  const { record, memory, observed } = review;
  const { conversation, commands, environment } = visit;
  const state = stateLine(visit, { memory, observed, inline_owed: owed }, known);
  const maxChars = MAX_COMMENT_CHARS - state.length;
  const markdown = renderComment(record, {
    fileUrl,
    runUrl: environment.runUrl,
    maxChars,
    commands,
    showSettings: false,
  });
  const text = `${markdown}\n${state}`.trimEnd();
  return postStickyComment(conversation, { ...subjectOf(visit), text, replaces: known.body });
}

function subjectOf({ event, pull }: Visit): Subject {
  return { headSha: event.headSha, baseBranch: pull.baseBranch };
}
