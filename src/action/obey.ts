import { listPostedInline } from '../github/inline-comments.js';
import type { State } from '../github/state.js';
import { NO_MEMORY, type Memory } from '../review/memory/memory.js';
import type { Settings } from '../settings/settings.js';
import { isBarred } from './author-rule.js';
import type { Command, Order, Refusal } from './command.js';
import { hasMemory, type Visit } from './recollect.js';

interface Hearing extends Order {
  visit: Visit;
  state: State;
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

/** The memory that the review starts from. A command does nothing but change it. */
export async function obey(visit: Visit, state: State | null, settings: Settings): Promise<Memory | Refusal> {
  const { order, pull, event } = visit;
  const memory = state?.memory ?? NO_MEMORY;
  if (!order) return memory;

  const { command, comment, permission } = order;
  if (command.name === 'review')
    return { ...memory, units: [], merge: null, requested: { who: comment.author, sha: event.headSha } };
  if (!state) return { refusal: hasMemory(visit) ? REFUSALS.noState : REFUSALS.noMemory };

  const barred = isBarred({ login: comment.author, permission }, pull.author, settings);
  const hearing = { ...order, visit, state, barred };
  return command.name === 'accept' ? accept(hearing, command.why) : dismiss(hearing, command);
}

/** A command's run starts some time after it was written, and a commit can arrive, and be reviewed, in between. */
function accept({ visit, state, comment, barred }: Hearing, why: string): Memory | Refusal {
  if (barred) return { refusal: REFUSALS.author('accept') };
  const sha = visit.event.headSha;
  const inTime = comment.thread ? comment.thread.headSha === sha : comment.id > state.last_early_command;
  if (state.memory.head_sha !== sha || !inTime) return { refusal: REFUSALS.unseen };
  return { ...state.memory, accepted: { who: comment.author, why, sha } };
}

async function dismiss(
  hearing: Hearing,
  { id, why }: Extract<Command, { name: 'dismiss' }>,
): Promise<Memory | Refusal> {
  const { memory } = hearing.state;
  const prefix = id ?? (await fingerprintOfThread(hearing));
  const finding = prefix && memory.findings.find(({ fingerprint }) => fingerprint.startsWith(prefix));
  if (!finding) return { refusal: id ? REFUSALS.noFinding : REFUSALS.noThread };
  if (hearing.barred && finding.severity === 'high') return { refusal: REFUSALS.author('dismiss a high finding on') };

  const others = memory.dismissals.filter(({ fingerprint }) => fingerprint !== finding.fingerprint);
  return { ...memory, dismissals: [...others, { fingerprint: finding.fingerprint, who: hearing.comment.author, why }] };
}

async function fingerprintOfThread({ visit, comment }: Hearing): Promise<string | undefined> {
  const posted = await listPostedInline(visit.conversation);
  return posted.find(({ id }) => id === comment.thread?.rootId)?.fingerprint;
}
