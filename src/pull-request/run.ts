import type { CommentEvent, PullEvent, Trigger } from '../github/api/event.js';
import { parseCommands, type ParsedCommand, type Refusal } from './command-syntax.js';
import type { Command } from './commands.js';
import {
  answered,
  brokenOff,
  CLOSED,
  errored,
  ignored,
  missingKey,
  requiringReview,
  skipped,
  type Conclusion,
} from './conclusion.js';
import type { Services, Workflow } from './ports.js';
import type { ReviewProgress } from './review.js';

const CANCELLED = errored('The run was cancelled.');

const NO_COMMAND = 'This comment is no new command from a person on a pull request.';
const COMMANDS_OFF = 'Commands are off; set the input "commands: true" to obey them.';
const MERGE_GROUP = 'The merge_group event carries no pull request; each one in the queue had a check of its own.';

/**
 * One event in the life of a pull request, from the trigger to the commit status. It never throws.
 * Whatever a skip does not need is imported where it is used, so that a skip is quick.
 */
export async function handleEvent(trigger: Trigger, workflow: Workflow, services: Services) {
  const waiting = trigger.kind === 'comment' && workflow.commands ? parseCommands(trigger.comment) : [];
  let ending = await handleNext(trigger, waiting, workflow, services);
  while (waiting.length > 0 && ending.conclusion !== CANCELLED) {
    const next = await handleNext(trigger, waiting, workflow, services);
    if (next.conclusion.kind !== 'ignored') ending = next;
  }
  return ending;
}

/** Each command of a comment is a run of its own, which takes it from those that are `waiting`. */
async function handleNext(
  trigger: Trigger,
  waiting: (ParsedCommand | Refusal)[],
  workflow: Workflow,
  services: Services,
) {
  const progress: ReviewProgress & { command?: Command } = {};

  async function conclude(): Promise<Conclusion> {
    switch (trigger.kind) {
      case 'pull':
        return onCommit(trigger.event, null);
      case 'comment':
        return onComment(trigger.comment);
      case 'other-comment':
        return ignored(NO_COMMAND);
      case 'closed':
        return ignored(CLOSED);
      case 'merge-group':
        progress.head = { headSha: trigger.headSha, restricted: null };
        workflow.readInputs();
        // Never red under require-review, which would stop the queue for good.
        return skipped(MERGE_GROUP);
      case 'other': {
        const skip = skipped(`The ${trigger.eventName} event carries no pull request; run lazycoder on pull_request.`);
        return workflow.readInputs().requireReview ? requiringReview(skip) : skip;
      }
    }
  }

  async function onComment(comment: CommentEvent): Promise<Conclusion> {
    const parsed = waiting.shift();
    if (!parsed) return ignored(workflow.commands ? NO_COMMAND : COMMANDS_OFF);
    const { readCommand } = await import('./commands.js');
    const read = await readCommand(await conversationOf(comment), comment, parsed);
    if (read === 'stranger') {
      waiting.length = 0;
      return ignored(`Commands need write permission, which ${comment.author} does not have.`);
    }
    if (read === 'helped') return answered('The commands were listed.');
    if ('refusal' in read) {
      await refuse(comment, read.refusal);
      return ignored(read.refusal);
    }
    progress.command = read.command;
    return onCommit(read.event, read.command);
  }

  async function onCommit(event: PullEvent, command: Command | null): Promise<Conclusion> {
    progress.head = event;
    const inputs = workflow.readInputs();
    let conclusion: Conclusion | null = missingKey(inputs, inputs.mode, event.restricted);
    if (!conclusion) {
      const { reviewPullRequest } = await import('./review.js');
      conclusion = await reviewPullRequest({ event, command, inputs, workflow }, services, progress);
    }
    return inputs.requireReview && command?.name !== 'ask' ? requiringReview(conclusion) : conclusion;
  }

  async function refuse(comment: CommentEvent, why: string): Promise<void> {
    const { replyWithRefusal } = await import('./commands.js');
    await replyWithRefusal(await conversationOf(comment), comment, why, services.log);
  }

  async function conversationOf({ pullNumber }: CommentEvent) {
    return { github: await services.connectGitHub(), pullNumber, name: workflow.name };
  }

  const cancelled = services.cancellation.then(() => CANCELLED);
  let conclusion = await Promise.race([conclude(), services.crash, cancelled]).catch(brokenOff);
  const { head, command, spending } = progress;
  await spending?.end(services.log);
  // The runner allows only a few seconds more, and the status may by now be another run's.
  if (conclusion === CANCELLED) return { conclusion, headSha: head?.headSha ?? null };
  if (command && conclusion.kind !== 'reviewed' && !('replied' in conclusion))
    await refuse(command.comment, conclusion.reason);
  // However a question ends, it says nothing of the commit.
  if (head && workflow.commands && command?.name !== 'ask') {
    const { reportStatus } = await import('./status.js');
    conclusion = await reportStatus(conclusion, head, workflow, services);
  }
  return { conclusion, headSha: head?.headSha ?? null };
}
