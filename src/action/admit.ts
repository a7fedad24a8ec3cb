import { messageOf } from '../domain/errors.js';
import { reply } from '../github/conversation.js';
import { readTrigger, type CommentEvent, type PullEvent } from '../github/event.js';
import { fetchPermission } from '../github/permission.js';
import { eventOf, fetchPullRequest } from '../github/pull-request.js';
import { code, prose } from '../render/markdown.js';
import { isCommand, parseCommand, type Order } from './command.js';
import { ignored, type Ignored } from './conclusion.js';
import type { Context } from './context.js';

/** What the event asks of this run. */
export type Admission =
  | { kind: 'pull'; event: PullEvent; order: Order | null }
  | { kind: 'merge-group'; headSha: string }
  | { kind: 'other' }
  | Ignored;

const CLOSED = 'The pull request is closed.';
const NO_COMMAND = 'This comment is no new command from a person on a pull request.';

export async function admit(context: Context): Promise<Admission> {
  const trigger = await readTrigger(context.environment.eventName, context.environment.eventPath);
  switch (trigger.kind) {
    case 'pull':
      return { ...trigger, order: null };
    case 'comment':
      return admitComment(context, trigger.comment);
    case 'other-comment':
      return ignored(NO_COMMAND);
    case 'closed':
      return ignored(CLOSED);
    default:
      return trigger;
  }
}

/** The permission comes before the wording, so that a stranger cannot make the Action speak. */
async function admitComment(context: Context, comment: CommentEvent): Promise<Admission> {
  if (!isCommand(comment.body)) return ignored(NO_COMMAND);
  if (!context.commands) return ignored('Commands are off; set the input "commands: true" to obey them.');

  const github = await context.github();
  const permission = await fetchPermission(github, comment.author);
  if (!permission) return ignored(`Commands need write permission, which ${comment.author} does not have.`);

  const command = parseCommand(comment);
  if ('refusal' in command) return refuse(context, comment, command.refusal);
  const pull = await fetchPullRequest(github, comment.pullNumber);
  if (pull.state === 'closed') return refuse(context, comment, CLOSED);
  return { kind: 'pull', event: eventOf(pull, comment.restricted), order: { command, comment, permission } };
}

/** Tells the writer of a command why nothing came of it. */
export async function refuse({ github, name, log }: Context, comment: CommentEvent, why: string): Promise<Ignored> {
  try {
    await reply(await github(), comment, `${code(name)} did not carry out this command. ${prose(log.mask(why))}`);
  } catch (error) {
    log.warning(comment.restricted ? `The command was not carried out. ${why}` : messageOf(error));
  }
  return ignored(why);
}
