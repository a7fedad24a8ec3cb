import { readTrigger, type CommentEvent, type PullEvent } from '../github/event.js';
import { isCommand, type Order } from './command.js';
import { CLOSED, ignored, type Ignored } from './conclusion.js';
import type { Context } from './context.js';

/** What the event asks of this run. */
export type Admission =
  | { kind: 'pull'; event: PullEvent; order: Order | null }
  | { kind: 'merge-group'; headSha: string }
  | { kind: 'other' }
  | Ignored;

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

async function admitComment(context: Context, comment: CommentEvent): Promise<Admission> {
  if (!isCommand(comment.body)) return ignored(NO_COMMAND);
  if (!context.commands) return ignored('Commands are off; set the input "commands: true" to obey them.');
  const { admitCommand } = await import('./admit-command.js');
  return admitCommand(context, comment);
}
