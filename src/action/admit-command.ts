import { messageOf } from '../domain/errors.js';
import { reply } from '../github/conversation.js';
import type { CommentEvent } from '../github/event.js';
import { fetchPermission } from '../github/permission.js';
import { eventOf, fetchPullRequest } from '../github/pull-request.js';
import { code, prose } from '../render/markdown/escape.js';
import type { Admission } from './admit.js';
import { parseCommand } from './command.js';
import { CLOSED, ignored, type Ignored } from './conclusion.js';
import type { Context } from './context.js';

/** The permission comes before the wording, so that a stranger cannot make the Action speak. */
export async function admitCommand(context: Context, comment: CommentEvent): Promise<Admission> {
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
