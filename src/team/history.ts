import type { Listed } from '../domain/finding.js';
import { collapseSpace } from '../domain/text.js';
import { sum } from '../domain/usage.js';
import type { GitHub } from '../github/api/client.js';
import { listRecentPulls, type RecentPull } from '../github/api/recent-pulls.js';
import { isFault } from '../github/api/request.js';
import { isBot } from '../github/api/schemas.js';
import { writerTest } from '../github/api/users.js';
import { listComments, WORKFLOW_LOGIN, type Comment } from '../github/comments/conversation.js';
import { listInline, type InlineComment } from '../github/comments/inline-comments.js';
import { listReactions } from '../github/comments/reactions.js';
import { ownWords } from '../pull-request/command-syntax.js';
import { joinLedgers, ledgerOf, totalOf } from '../pull-request/ledger.js';
import { readUnverified } from '../pull-request/state.js';
import { findingId } from '../render/markdown/inline.js';
import { toldOf, type Memory, type Told } from '../review/memory/memory.js';

/** A finding or a note, and what came of it. */
export interface PastFinding extends Pick<Told, 'fingerprint' | 'rule_id' | 'isNote'> {
  /** `unknown` was open at the last review, which was not of the last commit. */
  status: Told['status'] | 'unknown';
  /** Null if the state no longer has it. */
  detail: Pick<Listed, 'location' | 'quote' | 'reason'> | null;
  dismissal?: { who: string; why: string };
}

export interface PastPull extends RecentPull {
  /** Whether a review's state could be read. */
  reviewed: boolean;
  dollars: number;
  findings: PastFinding[];
  feedback: Feedback[];
}

/** What writers made of a finding. */
export interface Feedback extends Pick<PastFinding, 'rule_id' | 'status' | 'detail'> {
  pull: number;
  replies: string[];
  reactions: string[];
}

export interface History {
  /** Those that lazycoder has commented on, newest first. */
  pulls: PastPull[];
  /** All of the period, and how many of them were left unread at GitHub's rate limit. */
  listed: number;
  unread: number;
}

interface Request {
  since: Date;
  /** Costs more requests. */
  withFeedback: boolean;
  onProgress: (done: number, all: number) => void;
}

type WriterTest = ReturnType<typeof writerTest>;

/** Of any workflow: its name, the kind of comment unless it is the summary, and a finding's fingerprint and state. */
const MARKER = /^<!-- (lazycoder(?:\/[\w.-]+)?) (?:-->|(receipt|reply|finding) (?:-->|(\w+) (\w+)))/;

/** A marker names no rule. */
const FORGOTTEN = { rule_id: 'unknown', isNote: false, status: 'fixed', detail: null } as const;

/** What became of the reviews of recent pull requests. One request at a time, as GitHub asks. */
export async function readHistory(github: GitHub, { since, withFeedback, onProgress }: Request): Promise<History> {
  const listed = await listRecentPulls(github, since);
  const canWrite = writerTest(github);
  const pulls: PastPull[] = [];
  for (const [done, pull] of listed.entries()) {
    onProgress(done, listed.length);
    try {
      const past = await readPull(github, pull, canWrite, withFeedback);
      if (past) pulls.push(past);
    } catch (error) {
      if (!isFault(error, 'rate-limit') || pulls.length === 0) throw error;
      return { pulls, listed: listed.length, unread: listed.length - done };
    }
  }
  return { pulls, listed: listed.length, unread: 0 };
}

async function readPull(github: GitHub, pull: RecentPull, canWrite: WriterTest, withFeedback: boolean) {
  const place = { github, pullNumber: pull.number };
  const conversation = await listComments(place);
  if (!conversation.some(({ body }) => MARKER.test(body))) return null;
  const inline = await listInline(place);
  const marked = await markedAmong([...conversation, ...inline], canWrite);
  const roots = marked.filter(({ kind, comment }) => kind === 'finding' && inline.some((one) => one === comment));
  // Another bot may repeat a stranger's words, marker and all. An App proves itself by opening a finding's thread.
  const ours = marked.filter(({ login, vouched }) => vouched || roots.some((root) => root.login === login));

  // Its clean reviews open none. They still count in a report, which tells the reviewer nothing.
  const workflows = workflowsIn(ours.length > 0 || withFeedback ? ours : marked);
  if (workflows.length === 0) return null;
  const known = workflows.flatMap(({ memory }) => (memory ? findingsIn(memory, pull) : []));
  // A state forgets what was fixed when it is full or starts anew, but the finding's own comment does not.
  const cured = roots
    .filter(({ state }) => state === 'fixed')
    .map(({ fingerprint }) => ({ ...FORGOTTEN, fingerprint }));
  const findings = [...known, ...cured].filter(
    (one, index, all) => all.findIndex((other) => other.fingerprint === one.fingerprint) === index,
  );

  const feedback: Feedback[] = [];
  for (const finding of withFeedback ? findings : []) {
    const rootIds = roots.filter((root) => root.fingerprint === finding.fingerprint).map(({ comment }) => comment.id);
    const said = await saidOf(finding, { rootIds, inline, conversation }, github, canWrite);
    if (said.replies.length + said.reactions.length === 0) continue;
    // A finding quotes its author's code and is worded after it, so of a stranger's change only the rule is told.
    const detail = (await isWriter(pull.author, canWrite)) ? finding.detail : null;
    feedback.push({ pull: pull.number, rule_id: finding.rule_id, status: finding.status, detail, ...said });
  }
  const reviewed = workflows.some(({ memory }) => memory);
  return { ...pull, reviewed, dollars: sum(workflows.map(({ dollars }) => dollars)), findings, feedback };
}

/**
 * Without the key no signature can be checked, so the author must vouch: the workflow itself, or a writer whose token
 * it uses. Only writers can edit such a comment. Other bots, which only an admin can install, are listed unvouched.
 */
async function markedAmong(comments: readonly Comment[], canWrite: WriterTest) {
  const marked = [];
  for (const comment of comments) {
    const [, name, kind, fingerprint = '', state] = MARKER.exec(comment.body) ?? [];
    const login = comment.user?.login;
    if (!name || !login) continue;
    const vouched = login === WORKFLOW_LOGIN || (await isWriter(login, canWrite));
    if (vouched || isBot({ login })) marked.push({ comment, login, vouched, name, kind, fingerprint, state });
  }
  return marked;
}

/** Each workflow has a memory and a ledger of its own. */
function workflowsIn(marked: Awaited<ReturnType<typeof markedAmong>>) {
  return [...new Set(marked.map(({ name }) => name))].map((workflow) => {
    const stored = marked
      .filter(({ name, kind }) => name === workflow && kind !== 'finding')
      .map(({ comment, kind }) => ({ kind, ...readUnverified(comment.body) }));
    const ledgers = stored.map(({ ledger, state }) => ledger ?? ledgerOf(state?.memory.dollars ?? 0));
    return { memory: stored.find(({ kind }) => !kind)?.state?.memory, dollars: totalOf(joinLedgers(...ledgers)) };
  });
}

/** Dismissals come first, since a finding that was dismissed is no success when its code goes later. */
function findingsIn(memory: Memory, { headSha }: RecentPull): PastFinding[] {
  const told = toldOf(memory).map(({ fingerprint, rule_id, isNote, status, location, quote, reason }): PastFinding => {
    const outdated = status === 'open' && memory.head_sha !== headSha;
    return { fingerprint, rule_id, isNote, status: outdated ? 'unknown' : status, detail: { location, quote, reason } };
  });
  const dismissed = memory.dismissals.flatMap(({ fingerprint, of, who, why }): PastFinding[] => {
    const finding = told.find((one) => one.fingerprint === fingerprint) ?? (of && { ...of, detail: null });
    return finding ? [{ ...finding, fingerprint, status: 'dismissed', dismissal: { who, why } }] : [];
  });
  return [...dismissed, ...told];
}

/** Writers' own words in a finding's thread or wherever they name it, and the reason of its dismissal. */
async function saidOf(
  finding: PastFinding,
  { rootIds, inline, conversation }: { rootIds: number[]; inline: InlineComment[]; conversation: Comment[] },
  github: GitHub,
  canWrite: WriterTest,
): Promise<Pick<Feedback, 'replies' | 'reactions'>> {
  const names = ({ body }: Comment) => ownWords(body).toLowerCase().includes(findingId(finding));
  const inThread = ({ in_reply_to_id }: InlineComment) => rootIds.some((id) => id === in_reply_to_id);
  const replies: string[] = [];
  for (const { user, body } of [...inline.filter((one) => inThread(one) || names(one)), ...conversation.filter(names)])
    if (ownWords(body) && (await isWriter(user?.login, canWrite))) replies.push(ownWords(body));

  const { who, why = '' } = finding.dismissal ?? {};
  if (!replies.some((reply) => collapseSpace(reply).includes(why)) && (await isWriter(who, canWrite)))
    replies.push(why);

  const reactions: string[] = [];
  for (const root of inline.filter(({ id }) => rootIds.includes(id)))
    for (const { user, content } of await listReactions(github, root))
      if (await isWriter(user?.login, canWrite)) reactions.push(content);
  return { replies, reactions };
}

async function isWriter(login: string | null | undefined, canWrite: WriterTest): Promise<boolean> {
  return !!login && !isBot({ login }) && canWrite(login);
}
