import type { Change } from '../domain/change.js';
import { messageOf } from '../domain/errors.js';
import type { Finding } from '../domain/finding.js';
import type { ReviewRecord } from '../domain/record.js';
import type { Restriction } from '../github/api/event.js';
import { fetchPullRequest } from '../github/api/pull-request.js';
import { isFault } from '../github/api/request.js';
import type { Conversation } from '../github/comments/conversation.js';
import { postInlineComments, type PostedInline } from '../github/comments/inline-comments.js';
import { MAX_COMMENT_CHARS, postStickyComment, sameSubject, type Subject } from '../github/comments/sticky-comment.js';
import { renderComment, type CommentOptions } from '../render/markdown/comment.js';
import { planInline } from './inline.js';
import { readStored, stateLine, type Stored } from './memory.js';
import type { Log } from './ports.js';
import { catchUp, type Review, type Reviewer } from './reviewer.js';
import type { Seal } from './state.js';

/** Where a review goes. */
interface Target {
  conversation: Conversation;
  subject: Subject;
  seal: Seal | null;
  restricted: Restriction;
}

/** How it is shown there. */
interface Layout extends Pick<CommentOptions, 'fileUrl' | 'runUrl' | 'commands'> {
  change: Change;
  maxInline: number;
}

export interface Posted {
  /** With whatever another run stored meanwhile. */
  review: Review;
  outcome: 'posted' | 'superseded' | 'failed';
}

const ATTEMPTS = 3;

/** The runner shows ten of each level for a step, and the run's own messages need some. */
const ANNOTATIONS_PER_LEVEL = 8;

const LEVELS = [
  ['high', 'error'],
  ['medium', 'warning'],
] as const;

const READ_ONLY = {
  fork: 'Could not post the comment: GitHub gives a pull request from a fork a token that can only read.',
  dependabot: `Could not post the comment: Dependabot's token can only read unless the workflow's permissions have "pull-requests: write".`,
};

/**
 * Posts a review that began when the comments were as `stored`. It is paid for and the job summary will have it, so
 * nothing here may fail the run. The state is written last: a run that is cancelled halfway has then remembered no
 * finding that it did not post.
 */
export async function postReview(
  began: { review: Review; stored: Stored; reviewer: Reviewer },
  target: Target,
  layout: Layout,
  log: Log,
): Promise<Posted> {
  let { review, stored } = began;
  const fallBack = (error: unknown) => {
    const reason = target.restricted && isFault(error, 'forbidden') ? READ_ONLY[target.restricted] : messageOf(error);
    log.warning(`${reason} The review is in the job summary.`);
    annotate(review.record.findings, log);
  };

  try {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const latest = await readStored(target.conversation, target.seal);
      if (latest.state && latest.body !== stored.body) review = await catchUp(review, latest.state, began.reviewer);
      stored = latest;

      const inline = await postInline(review.record, stored.state?.inline_owed ?? [], target, layout);
      const { kind } = await postSummary(review, inline?.owed ?? [], stored, target, layout);
      if (kind === 'contested') continue;
      if (kind === 'superseded') return { review: began.review, outcome: kind };
      if (inline) fallBack(inline.error);
      return { review, outcome: 'posted' };
    }
    throw new Error('Could not post the comment: other runs kept changing it. Give each workflow its own comment-id.');
  } catch (error) {
    fallBack(error);
    return { review, outcome: 'failed' };
  }
}

/** Null unless it failed, in which case the next run owes these findings their comments. */
async function postInline(record: ReviewRecord, owed: string[], { conversation, subject }: Target, layout: Layout) {
  if ([record.findings, record.fixed, record.dismissed].every((list) => list.length === 0)) return null;
  const plan = (posted: PostedInline[]) => planInline({ ...layout, record, headSha: subject.headSha, owed }, posted);
  try {
    const pull = await fetchPullRequest(conversation.github, conversation.pullNumber);
    if (sameSubject(pull, subject)) await postInlineComments(conversation, subject.headSha, plan);
    return null;
  } catch (error) {
    return { error, owed: plan([]).create.map(({ fingerprint }) => fingerprint) };
  }
}

function postSummary(
  { record, memory, kept }: Review,
  owed: string[],
  stored: Stored,
  { conversation, subject, seal }: Target,
  { fileUrl, runUrl, commands }: Layout,
) {
  const state = seal ? stateLine({ memory, observed: kept, inline_owed: owed }, stored, seal) : '';
  const maxChars = MAX_COMMENT_CHARS - state.length;
  const markdown = renderComment(record, { fileUrl, runUrl, commands, maxChars, showSettings: false });
  return postStickyComment(conversation, {
    ...subject,
    text: `${markdown}\n${state}`.trimEnd(),
    replaces: stored.body,
  });
}

/** Puts findings beside their lines when comments cannot. A removed line has no place in the head, only its file. */
function annotate(findings: readonly Finding[], log: Log): void {
  for (const [severity, level] of LEVELS) {
    const shown = findings.filter((finding) => finding.severity === severity).slice(0, ANNOTATIONS_PER_LEVEL);
    for (const { rule_id, reason, location } of shown) {
      const { file, side, line, end_line } = location;
      const title = `${rule_id} (${severity})`;
      if (side === 'old') log.annotation(level, `${title}, removed line ${line}: ${reason}`, { file });
      else log.annotation(level, `${title}: ${reason}`, { file, startLine: line, endLine: end_line ?? line });
    }
  }
}
