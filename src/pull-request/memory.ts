import { findReplies, listComments, type Comment, type Conversation } from '../github/comments/conversation.js';
import { findReceipts } from '../github/comments/receipts.js';
import { findStickyComments } from '../github/comments/sticky-comment.js';
import type { Memory } from '../review/memory/memory.js';
import { isCommand } from './command-syntax.js';
import { joinLedgers, ledgerOf, totalOf, type Ledger } from './ledger.js';
import { openLedger, openState, sealLedger, sealState, type Seal, type State } from './state.js';

/** What the pull request's comments held at one moment. */
export interface Stored {
  /** The sticky comment, then any that runs at the same time created beside it. */
  summaries: Comment[];
  receipts: Comment[];
  /** Of all the summaries. */
  state: State | null;
  /** Of all the summaries, receipts and replies. */
  ledger: Ledger;
  /** The id of the newest comment that is a command, or 0. */
  lastCommand: number;
  warnings: string[];
}

export const NOTHING_STORED: Stored = {
  summaries: [],
  receipts: [],
  state: null,
  ledger: ledgerOf(0),
  lastCommand: 0,
  warnings: [],
};

const LOST =
  "The last comment's state is missing, was edited, or was signed for another base branch or secret. Everything is reviewed anew, and earlier dismissals no longer apply.";

/** An answer to a question says what it cost, and may be in a thread, among the `inline` comments. */
export async function readStored(
  conversation: Conversation,
  seal: Seal | null,
  inline: Comment[] = [],
): Promise<Stored> {
  const comments = await listComments(conversation);
  const summaries = await findStickyComments(conversation, comments);
  const receipts = await findReceipts(conversation, comments);
  const lastCommand = comments.findLast((comment) => isCommand(comment.body))?.id ?? 0;
  if (!seal) return { ...NOTHING_STORED, summaries, receipts, lastCommand };

  const [first, ...others] = summaries.flatMap(({ body }) => openState(body, seal) ?? []);
  const state = first ? others.reduce(joinStates, first) : null;
  const replies = await findReplies(conversation, [...comments, ...inline]);
  const ledger = joinLedgers(...[...summaries, ...receipts, ...replies].map((comment) => ledgerIn(comment, seal)));
  return { summaries, receipts, state, ledger, lastCommand, warnings: state || summaries.length === 0 ? [] : [LOST] };
}

/** A comment from before there were ledgers has only the sum, in its memory. */
export function ledgerIn({ body }: Comment, seal: Seal): Ledger {
  return openLedger(body, seal) ?? ledgerOf(openState(body, seal)?.memory.dollars ?? 0);
}

/** The hidden lines that hand a state and a ledger to the next run. */
export function hiddenLines(
  next: Omit<State, 'last_early_command'>,
  ledger: Ledger,
  { state, lastCommand }: Stored,
  seal: Seal,
): string {
  const last_early_command = state?.memory.head_sha === next.memory.head_sha ? state.last_early_command : lastCommand;
  const memory = { ...next.memory, dollars: totalOf(ledger) };
  return `${sealLedger(ledger, seal)}\n${sealState({ ...next, memory, last_early_command }, seal)}`;
}

function joinStates(state: State, other: State): State {
  return {
    ...state,
    memory: mergeMemories(state.memory, state.memory, other.memory),
    inline_owed: [...state.inline_owed, ...other.inline_owed],
  };
}

/** Two runs started `from` one memory. Ours takes in the other's findings and its maintainers' decisions. */
export function mergeMemories(from: Memory, ours: Memory, theirs: Memory): Memory {
  const posted = union(from.findings, theirs.findings).filter(({ reported }) => reported);
  const adopted = without(theirs.findings, [...ours.findings, ...ours.fixed]);
  // A finding of another commit may have been cured, and no answer of ours has said whether.
  const toAskAgain = theirs.head_sha === ours.head_sha ? [] : adopted.map(({ location }) => location.file);
  return {
    ...ours,
    units: ours.units.filter(({ files }) => !files.some((file) => toAskAgain.includes(file))),
    findings: [
      // What only this run found has yet to be posted, so it comes back as new.
      ...ours.findings.map((finding) => ({ ...finding, reported: without([finding], posted).length === 0 })),
      ...adopted,
    ],
    seen: from.seen,
    dismissals: union(theirs.dismissals, ours.dismissals),
    accepted: ours.accepted ?? theirs.accepted,
    requested: ours.requested ?? theirs.requested,
  };
}

function union<T extends { fingerprint: string }>(first: readonly T[], second: readonly T[]): T[] {
  return [...first, ...without(second, first)];
}

function without<T extends { fingerprint: string }>(
  entries: readonly T[],
  others: readonly { fingerprint: string }[],
): T[] {
  return entries.filter((entry) => !others.some(({ fingerprint }) => fingerprint === entry.fingerprint));
}
