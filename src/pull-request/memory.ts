import { listComments, type Conversation } from '../github/comments/conversation.js';
import { findStickyComment } from '../github/comments/sticky-comment.js';
import type { Memory } from '../review/memory/memory.js';
import { isCommand } from './command-syntax.js';
import { openState, sealState, type Seal, type State } from './state.js';

/** What the pull request's comments held at one moment. */
export interface Stored {
  /** Of the sticky comment, if there is one. */
  body: string | null;
  state: State | null;
  /** The id of the newest comment that is a command, or 0. */
  lastCommand: number;
  warnings: string[];
}

export const NOTHING_STORED: Stored = { body: null, state: null, lastCommand: 0, warnings: [] };

const LOST =
  "The last comment's state is missing, was edited, or was signed for another base branch or secret. Everything is reviewed anew, and earlier dismissals no longer apply.";

export async function readStored(conversation: Conversation, seal: Seal | null): Promise<Stored> {
  const comments = await listComments(conversation);
  const body = (await findStickyComment(conversation, comments))?.body ?? null;
  const lastCommand = comments.findLast((comment) => isCommand(comment.body))?.id ?? 0;
  if (body === null || !seal) return { ...NOTHING_STORED, body, lastCommand };
  const state = openState(body, seal);
  return { body, state, lastCommand, warnings: state ? [] : [LOST] };
}

/** The hidden line that hands a state to the next run. */
export function stateLine(next: Omit<State, 'last_early_command'>, { state, lastCommand }: Stored, seal: Seal): string {
  const last_early_command = state?.memory.head_sha === next.memory.head_sha ? state.last_early_command : lastCommand;
  return sealState({ ...next, last_early_command }, seal);
}

/** Two runs started `from` one memory. Ours takes in the other's findings, its maintainers' decisions and its spending. */
export function mergeMemories(from: Memory, ours: Memory, theirs: Memory): Memory {
  return {
    ...ours,
    // What only this run found is left out, so that it comes back as new and is posted.
    findings: without(union(from.findings, theirs.findings), ours.fixed),
    seen: from.seen,
    dismissals: union(theirs.dismissals, ours.dismissals),
    accepted: ours.accepted ?? theirs.accepted,
    requested: ours.requested ?? theirs.requested,
    dollars: ours.dollars + Math.max(0, theirs.dollars - from.dollars),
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
