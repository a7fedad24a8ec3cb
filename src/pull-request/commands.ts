import { messageOf } from '../domain/errors.js';
import type { CommentEvent, PullEvent } from '../github/api/event.js';
import { eventOf, fetchPullRequest } from '../github/api/pull-request.js';
import { fetchPermission } from '../github/api/users.js';
import { reply, type Conversation } from '../github/comments/conversation.js';
import { listPostedInline } from '../github/comments/inline-comments.js';
import { code, prose } from '../render/markdown/escape.js';
import { sameLine } from '../review/candidate.js';
import { NO_MEMORY, type Memory } from '../review/memory/memory.js';
import { HELP, type ParsedCommand, type Refusal } from './command-syntax.js';
import { CLOSED } from './conclusion.js';
import type { Log } from './ports.js';
import type { Writer } from './settings.js';
import type { State } from './state.js';

/** A maintainer's `/lazycoder …`. */
export type Command = Exclude<ParsedCommand, { name: 'help' }> & { comment: CommentEvent; writer: Writer };

/** The pull request as a command meets it. */
interface Situation {
  conversation: Conversation;
  headSha: string;
  state: State | null;
  /** Whether this workflow keeps a memory at all. */
  remembers: boolean;
  /** The writer is the pull request's author, and may not weaken its review. */
  barred: boolean;
}

const REFUSALS = {
  noMemory: 'It needs the memory in the comment: keep the input `comment` on, and give an API key or a `state-secret`.',
  noState: 'No review is on record for this pull request. Ask for one with `/lazycoder review`.',
  unseen: 'The current commit had not been reviewed when you wrote it. Read that review, then accept again.',
  noFinding: 'No open finding has that ID. The review comment lists them.',
  noThread: "This is no thread of an open finding. Give the finding's ID: `/lazycoder dismiss ID reason`.",
  author: (deed: string) => `An author cannot ${deed} their own pull request. Ask another maintainer or an admin.`,
};

/** The permission comes before the wording, so that a stranger cannot make the Action speak. */
export async function readCommand(
  conversation: Conversation,
  comment: CommentEvent,
  parsed: ParsedCommand | Refusal,
): Promise<{ command: Command; event: PullEvent } | Refusal | 'stranger' | 'helped'> {
  const { github } = conversation;
  const permission = await fetchPermission(github, comment.author);
  if (!permission) return 'stranger';

  if ('refusal' in parsed) return parsed;
  if (parsed.name === 'help') {
    await reply(conversation, comment, HELP);
    return 'helped';
  }
  const pull = await fetchPullRequest(github, comment.pullNumber);
  if (pull.state === 'closed') return { refusal: CLOSED };
  const writer = { login: comment.author, permission };
  return { command: { ...parsed, comment, writer }, event: eventOf(pull, comment.restricted) };
}

/** The memory that the review starts from. A command does nothing but change it. */
export async function applyCommand(command: Command, situation: Situation): Promise<Memory | Refusal> {
  const { conversation, headSha: sha, state, remembers, barred } = situation;
  const {
    comment,
    writer: { login: who },
  } = command;
  const memory = state?.memory ?? NO_MEMORY;
  if (command.name === 'ask') return memory;
  if (command.name === 'review') return { ...memory, units: [], requested: { who, sha } };
  if (!state) return { refusal: remembers ? REFUSALS.noState : REFUSALS.noMemory };

  const { why } = command;
  if (command.name === 'accept') {
    if (barred) return { refusal: REFUSALS.author('accept') };
    return followsReview(comment, state, sha)
      ? { ...memory, accepted: { who, why, sha } }
      : { refusal: REFUSALS.unseen };
  }

  const prefix = command.id ?? (await fingerprintOfThread(conversation, comment));
  // A note that was shown on its line can be dismissed too.
  const notes = memory.units.flatMap((unit) => unit.candidates);
  const told = [...memory.findings.filter(({ reported }) => reported), ...notes];
  const finding = prefix && told.find(({ fingerprint }) => fingerprint.startsWith(prefix));
  if (!finding) return { refusal: command.id ? REFUSALS.noFinding : REFUSALS.noThread };
  if (barred && finding.severity === 'high') return { refusal: REFUSALS.author('dismiss a high finding on') };

  // It covers the other places that the finding named, but none that a review added after the command was written.
  const inTime = followsReview(comment, state, state.memory.head_sha);
  const named = inTime && 'also_at' in finding && finding.cause !== undefined ? finding.also_at : [];
  const duplicates = [...memory.findings.filter(({ reported }) => !reported), ...notes].filter(
    ({ cause, location }) => cause === finding.cause && named.some((place) => sameLine(place, location)),
  );
  const covered = [finding, ...duplicates];
  const others = memory.dismissals.filter((old) => !covered.some(({ fingerprint }) => fingerprint === old.fingerprint));
  const earlier = memory.dismissals.find(({ fingerprint }) => fingerprint === finding.fingerprint);
  const of = earlier?.of ?? { rule_id: finding.rule_id, isNote: !('reported' in finding) };
  const added = covered.map((one) => ({ fingerprint: one.fingerprint, who, why, ...(one === finding && { of }) }));
  return { ...memory, dismissals: [...others, ...added] };
}

/** Tells the writer of a command why nothing came of it. */
export async function replyWithRefusal(conversation: Conversation, comment: CommentEvent, why: string, log: Log) {
  try {
    await reply(
      conversation,
      comment,
      `${code(conversation.name)} did not carry out this command. ${prose(log.mask(why))}`,
    );
  } catch (error) {
    log.warning(comment.restricted ? `The command was not carried out. ${why}` : messageOf(error));
  }
}

/** A command's run starts some time after it was written, and a commit can arrive, and be reviewed, in between. */
function followsReview({ id, thread }: CommentEvent, state: State, sha: string | null): boolean {
  return state.memory.head_sha === sha && (thread ? thread.headSha === sha : id > state.last_early_command);
}

async function fingerprintOfThread(conversation: Conversation, { thread }: CommentEvent): Promise<string | undefined> {
  return (await listPostedInline(conversation)).find(({ id }) => id === thread?.rootId)?.fingerprint;
}
