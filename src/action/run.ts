import { InputError, messageOf } from '../domain/errors.js';
import { GitHubError } from '../github/failure.js';
import { admit } from './admit.js';
import type { Order } from './command.js';
import { errored, requiringReview, skipped, type Conclusion } from './conclusion.js';
import { lazyGitHub, type ActionRun, type Context } from './context.js';
import { readCredentials } from './credentials.js';
import { readEnvironment } from './environment.js';
import { readInputs, readPresence, versionWarning } from './inputs.js';
import { openLog } from './log.js';
import { missingKey } from './missing-key.js';
import { publish } from './publish.js';
import type { Head } from './status.js';

/** What a run has found out so far, which is all there is to go on if it breaks off. */
interface Progress {
  context?: Context;
  head?: Head;
  order?: Order | null;
}

const MERGE_GROUP = 'The merge_group event carries no pull request; each one in the queue had a check of its own.';

/** Whatever a skip does not need is imported where it is used, so that a skip is quick. */
export async function runAction(variables: NodeJS.ProcessEnv): Promise<void> {
  const credentials = readCredentials(variables);
  const log = openLog(credentials.secrets);
  const progress: Progress = {};

  async function start(): Promise<Conclusion> {
    const environment = readEnvironment(variables);
    const github = lazyGitHub(environment, credentials);
    progress.context = { ...readPresence(), environment, credentials, log, github };
    return conclude(progress.context, progress);
  }

  let conclusion = await Promise.race([start(), strayError()]).catch(explain);
  const { context, head, order } = progress;
  if (context && order && conclusion.kind !== 'reviewed') {
    const { refuse } = await import('./admit-command.js');
    await refuse(context, order.comment, conclusion.reason);
  }
  if (context?.commands && head) {
    const { reportStatus } = await import('./status.js');
    conclusion = await reportStatus(context, head, conclusion);
  }
  await publish(conclusion, head?.headSha ?? null, log);
}

async function conclude(context: Context, progress: Progress): Promise<Conclusion> {
  const admission = await admit(context);
  if (admission.kind === 'ignored') return admission;
  if (admission.kind === 'pull') {
    progress.head = admission.event;
    progress.order = admission.order;
  }
  if (admission.kind === 'merge-group') progress.head = { headSha: admission.headSha, restricted: null };

  const inputs = readInputs(context.credentials, context.environment.variables);
  const warning = versionWarning(inputs);
  if (warning) context.log.warning(warning);

  // Never red under require-review, which would stop the queue for good.
  if (admission.kind === 'merge-group') return skipped(MERGE_GROUP);
  const conclusion =
    admission.kind === 'pull'
      ? await review({ ...context, inputs, event: admission.event, order: admission.order }, progress)
      : skipped(`The ${context.environment.eventName} event carries no pull request; run lazycoder on pull_request.`);
  return inputs.requireReview ? requiringReview(conclusion) : conclusion;
}

async function review(run: ActionRun, progress: Progress): Promise<Conclusion> {
  const skip = missingKey(run, run.inputs.mode);
  if (skip) return skip;

  const { reviewPullRequest } = await import('./review-pull-request.js');
  return reviewPullRequest(run, (event) => (progress.head = event));
}

/** An error that nothing awaits would otherwise end the process with a stack trace and no outputs. */
function strayError(): Promise<never> {
  return new Promise((_resolve, reject) => process.on('uncaughtException', reject));
}

function explain(error: unknown): Conclusion {
  if (error instanceof InputError || error instanceof GitHubError) return errored(error.message);
  return errored(`lazycoder crashed (${messageOf(error)}); re-run the job, and report this if it happens again.`);
}
