import { messageOf } from '../domain/errors.js';
import { listComments, type Conversation } from '../github/conversation.js';
import type { PullRequest } from '../github/pull-request.js';
import { openState, sealState, type Seal, type State } from '../github/state.js';
import { findStickyComment } from '../github/sticky-comment.js';
import { isCommand } from './command.js';
import type { ActionRun } from './context.js';

/** A run at work on its pull request, as that was when the work began. */
export interface Visit extends ActionRun {
  conversation: Conversation;
  pull: PullRequest;
}

/** What the pull request's comments held at one moment. */
export interface Recollection {
  /** Of the sticky comment, if there is one. */
  body: string | null;
  state: State | null;
  /** The id of the newest comment that is a command, or 0. */
  lastCommand: number;
  warnings: string[];
}

const NOTHING: Recollection = { body: null, state: null, lastCommand: 0, warnings: [] };

const LOST =
  "The last comment's state is missing, was edited, or was signed for another base branch or secret. Everything is reviewed anew, and earlier dismissals no longer apply.";

export async function recollect(visit: Visit): Promise<Recollection> {
  if (!visit.inputs.comment) return NOTHING;
  const comments = await listComments(visit.conversation);
  const body = (await findStickyComment(visit.conversation, comments))?.body ?? null;
  const lastCommand = comments.findLast((comment) => isCommand(comment.body))?.id ?? 0;

  const seal = sealOf(visit);
  if (body === null || !seal) return { ...NOTHING, body, lastCommand };
  const state = openState(body, seal);
  return { body, state, lastCommand, warnings: state ? [] : [LOST] };
}

/** A review can do without its memory. A command cannot. */
export async function recollectIfPossible(visit: Visit): Promise<Recollection> {
  try {
    return await recollect(visit);
  } catch (error) {
    if (visit.order) throw error;
    return { ...NOTHING, warnings: [`${messageOf(error)} Everything is reviewed anew.`] };
  }
}

export function hasMemory(visit: Visit): boolean {
  return visit.inputs.comment && sealOf(visit) !== null;
}

/** The hidden line that hands a state to the next run. Empty when there is no secret to sign it with. */
export function stateLine(
  visit: Visit,
  next: Omit<State, 'last_early_command'>,
  { state, lastCommand }: Recollection,
): string {
  const seal = sealOf(visit);
  const last_early_command = state?.memory.head_sha === next.memory.head_sha ? state.last_early_command : lastCommand;
  return seal ? sealState({ ...next, last_early_command }, seal) : '';
}

function sealOf({ credentials, inputs, environment: { repositoryUrl }, pull, name }: Visit): Seal | null {
  const secret = credentials.stateSecret || credentials.secrets.find((known) => known === inputs.access.apiKey);
  return secret ? { secret, repositoryUrl, pullNumber: pull.number, baseBranch: pull.baseBranch, name } : null;
}
