import { tmpdir } from 'node:os';
import type { Env } from '../app/credentials.js';
import { InputError } from '../domain/errors.js';
import type { Connection, GitHub } from '../github/api/client.js';
import { readTrigger } from '../github/api/event.js';
import { brokenOff } from '../pull-request/conclusion.js';
import type { Clock, Services } from '../pull-request/ports.js';
import { handleEvent } from '../pull-request/run.js';
import { readEnvironment } from './environment.js';
import { readCredentials, readInputs, readName, readSwitch } from './inputs.js';
import { openLog, type Toolkit } from './log.js';
import { publish } from './outputs.js';

/** Translates the runner's variables into one event of a pull request, and its conclusion into the step's results. */
export async function runAction(
  env: Env,
  toolkit: Toolkit,
  clock: Clock,
  interruptions: Pick<Services, 'crash' | 'cancellation'>,
): Promise<void> {
  const credentials = readCredentials(env);
  const log = openLog(toolkit, credentials.secrets);

  async function run() {
    const { eventName, eventPath, apiUrl, repo, ...place } = readEnvironment(env);
    const workflow = {
      ...place,
      eventName,
      env,
      name: readName(env),
      commands: readSwitch(env, 'commands', false),
      secrets: credentials.secrets,
      readInputs: () => readInputs(env, credentials, log),
    };
    // The clients are loaded on first use, so that a skip is quick.
    let github: Promise<GitHub> | undefined;
    const services: Services = {
      connectGitHub: () =>
        (github ??= openGitHub({ apiUrl, repo, token: credentials.githubToken, sleep: clock.sleep })),
      connectForExtends: () =>
        openGitHub({ apiUrl, repo, token: credentials.extendsToken || credentials.githubToken, sleep: clock.sleep }),
      connectModel: async (settings, apiKey) =>
        (await import('../app/connect.js')).connectModel({ apiKey, env, settings, sleep: clock.sleep }),
      clock,
      log,
      ...interruptions,
    };
    return {
      ...(await handleEvent(readTrigger(eventName, eventPath), workflow, services)),
      commands: workflow.commands,
    };
  }

  const ending = await run().catch((error: unknown) => ({
    conclusion: brokenOff(error),
    headSha: null,
    commands: false,
  }));
  await publish(ending, env.RUNNER_TEMP || tmpdir(), toolkit, log);
}

async function openGitHub(connection: Connection): Promise<GitHub> {
  if (!connection.token)
    throw new InputError("The input github-token is empty; leave it out to use the workflow's token.");
  return (await import('../github/api/client.js')).connectGitHub(connection);
}
