import { InputError, messageOf } from '../domain/errors.js';
import { readPullEvent, type PullEvent } from '../github/event.js';
import { GitHubError } from '../github/failure.js';
import { errored, skipped, type Conclusion } from './conclusion.js';
import { readEnvironment } from './environment.js';
import { needsModel, readCredentials, readInputs, versionWarning } from './inputs.js';
import { openLog } from './log.js';
import { publish } from './publish.js';

const NO_KEY = {
  unset: 'No API key was given: set the input anthropic-api-key, or "offline: true" to run the detectors alone.',
  fork: 'No API key was given, because GitHub withholds secrets from a pull request from a fork.',
  dependabot: "No API key was given: Dependabot's runs see only Dependabot secrets, so add the key there too.",
};

export async function runAction(variables: NodeJS.ProcessEnv): Promise<void> {
  const credentials = readCredentials();
  const log = openLog([credentials.apiKey, credentials.githubToken].filter(Boolean));
  let headSha: string | null = null;

  async function conclude(): Promise<Conclusion> {
    const environment = readEnvironment(variables);
    const event = await readPullEvent(environment.eventName, environment.eventPath);
    headSha = event?.headSha ?? null;
    const inputs = readInputs();
    const warning = versionWarning(inputs);
    if (warning) log.warning(warning);

    if (!event) return skipped(noPullRequest(environment.eventName));
    if (needsModel(inputs) && !credentials.apiKey) return skipped(noKey(event));

    // Loaded this late so that a skip does not pay for the clients, the parsers and the engine.
    const { reviewPullRequest } = await import('./review-pull-request.js');
    return reviewPullRequest({ environment, event, inputs, credentials, log });
  }

  const conclusion = await Promise.race([conclude(), strayError()]).catch(explain);
  await publish(conclusion, headSha, log);
}

/** An error that nothing awaits would otherwise end the process with a stack trace and no outputs. */
function strayError(): Promise<never> {
  return new Promise((_resolve, reject) => process.on('uncaughtException', reject));
}

function explain(error: unknown): Conclusion {
  if (error instanceof InputError || error instanceof GitHubError) return errored(error.message);
  return errored(`lazycoder crashed (${messageOf(error)}); re-run the job, and report this if it happens again.`);
}

function noPullRequest(eventName: string): string {
  return `The ${eventName} event carries no pull request; run lazycoder on pull_request.`;
}

function noKey({ restricted }: PullEvent): string {
  return NO_KEY[restricted ?? 'unset'];
}
