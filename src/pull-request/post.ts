import type { Change } from '../domain/change.js';
import { messageOf } from '../domain/errors.js';
import type { Finding } from '../domain/finding.js';
import type { Restriction } from '../github/api/event.js';
import { fetchPullRequest } from '../github/api/pull-request.js';
import { isFault, type GitHubError } from '../github/api/request.js';
import { removeComment, type Conversation } from '../github/comments/conversation.js';
import { postInlineComments, type PostedInline } from '../github/comments/inline-comments.js';
import { MAX_COMMENT_CHARS, postStickyComment, sameSubject, type Subject } from '../github/comments/sticky-comment.js';
import { renderComment, type CommentOptions } from '../render/markdown/comment.js';
import { planInline } from './inline.js';
import { covers, type Ledger } from './ledger.js';
import { hiddenLines, ledgerIn, readStored, type Stored } from './memory.js';
import type { Log } from './ports.js';
import { catchUp, type Review, type Reviewer } from './reviewer.js';
import type { Spending } from './spending.js';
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
  /** The comments as they were just afterwards, if they could be read. */
  readBack?: Stored | undefined;
}

/** What kept findings from their lines. */
interface Trouble {
  error: unknown;
  /** Fingerprints of those that the next run owes a comment. */
  owed: string[];
  unposted: readonly Finding[];
}

const ATTEMPTS = 5;

/** The runner shows ten of each level for a step, and the run's own messages need some. */
const ANNOTATIONS_PER_LEVEL = 8;

const LEVELS = [
  ['high', 'error'],
  ['medium', 'warning'],
] as const;

const THREADS_STAY =
  'Threads are left as they are, because resolving one needs "contents: write" in the workflow\'s permissions. Each comment says whether its finding stands.';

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
  began: { review: Review; stored: Stored; reviewer: Reviewer; spending: Spending },
  target: Target,
  layout: Layout,
  log: Log,
): Promise<Posted> {
  const { conversation, seal, restricted } = target;
  const { reviewer, spending } = began;
  let { review, stored } = began;
  let threads: GitHubError | null = null;
  const fallBack = ({ error, unposted }: Omit<Trouble, 'owed'>) => {
    const reason = restricted && isFault(error, 'forbidden') ? READ_ONLY[restricted] : messageOf(error);
    log.warning(`${reason} The review is in the job summary.`);
    annotate(unposted, log);
  };

  try {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const latest = await readStored(conversation, seal);
      spending.learn(latest.ledger);
      if (latest.state && hasNews(latest, stored)) review = await catchUp(review, latest.state, reviewer);
      stored = latest;

      const inline = await postInline(review, stored.state?.inline_owed ?? [], target, layout);
      threads ??= inline.threads;
      const ledger = spending.ledger();
      const { kind } = await postSummary(review, inline.trouble?.owed ?? [], ledger, stored, target, layout);
      if (kind === 'contested') continue;
      if (kind === 'superseded') return { review: began.review, outcome: kind };

      const readBack = kind === 'keep' ? undefined : await readStored(conversation, seal).catch(() => undefined);
      if (readBack && collided(readBack, stored, ledger, seal)) continue;
      spending.learn(ledger);
      await removeSurplus(stored, conversation, log);
      if (inline.trouble) fallBack(inline.trouble);
      return { review, outcome: 'posted', readBack };
    }
    throw new Error('Could not post the comment: other runs kept changing it. Give each workflow its own comment-id.');
  } catch (error) {
    fallBack({ error, unposted: review.record.findings });
    return { review, outcome: 'failed' };
  } finally {
    if (threads) log.warning(isFault(threads, 'forbidden') ? THREADS_STAY : messageOf(threads));
  }
}

function hasNews(now: Stored, before: Stored): boolean {
  return now.summaries.some(({ body }) => before.summaries.every((known) => known.body !== body));
}

/**
 * Whether another run wrote at the same moment: a second summary, or its own over ours. A list that shows no change at
 * all is only lagging.
 */
function collided(now: Stored, before: Stored, written: Ledger, seal: Seal | null): boolean {
  const [sticky, ...others] = now.summaries;
  if (!sticky || !hasNews(now, before)) return false;
  return hasNews({ ...now, summaries: others }, before) || (seal !== null && !covers(ledgerIn(sticky, seal), written));
}

/** Only what the sticky comment has taken in. What stays is counted once all the same, and the next run removes it. */
async function removeSurplus({ summaries, receipts }: Stored, { github }: Conversation, log: Log): Promise<void> {
  try {
    for (const { id } of [...summaries.slice(1), ...receipts]) await removeComment(github, 'conversation', id);
  } catch (error) {
    log.warning(messageOf(error));
  }
}

async function postInline(
  { record, memory }: Review,
  owed: string[],
  { conversation, subject }: Target,
  layout: Layout,
): Promise<{ trouble: Trouble | null; threads: GitHubError | null }> {
  if (record.mode === 'off') return { trouble: null, threads: null };
  const remembered = memory.findings.map(({ fingerprint }) => fingerprint);
  const review = { ...layout, record, headSha: subject.headSha, owed, remembered };
  const planIfCurrent = async (posted: PostedInline[]) => {
    const plan = planInline(review, posted);
    if (plan.create.length + plan.update.length === 0) return plan;
    const pull = await fetchPullRequest(conversation.github, conversation.pullNumber);
    return sameSubject(pull, subject) ? plan : { ...plan, create: [], update: [] };
  };

  try {
    const { comments, threads } = await postInlineComments(conversation, subject.headSha, planIfCurrent);
    const refused = comments.map(({ fingerprint }) => fingerprint);
    const unposted = record.findings.filter(({ fingerprint }) => refused.includes(fingerprint));
    return { trouble: comments[0] ? { error: comments[0].error, owed: refused, unposted } : null, threads };
  } catch (error) {
    const unsure = planInline(review, []).create.map(({ fingerprint }) => fingerprint);
    return { trouble: { error, owed: unsure, unposted: record.findings }, threads: null };
  }
}

function postSummary(
  { record, memory, kept }: Review,
  owed: string[],
  ledger: Ledger,
  stored: Stored,
  { conversation, subject, seal }: Target,
  { fileUrl, runUrl, commands }: Layout,
) {
  const hidden = seal ? hiddenLines({ memory, observed: kept, inline_owed: owed }, ledger, stored, seal) : '';
  const maxChars = MAX_COMMENT_CHARS - hidden.length;
  const markdown = renderComment(record, { fileUrl, runUrl, commands, maxChars, showSettings: false });
  return postStickyComment(conversation, {
    ...subject,
    text: `${markdown}\n${hidden}`.trimEnd(),
    replaces: stored.summaries[0]?.body ?? null,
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
