import { InputError } from '../domain/errors.js';
import type { GitHub } from '../github/client.js';
import type { PullEvent } from '../github/event.js';
import type { Order } from './command.js';
import type { Credentials } from './credentials.js';
import type { Environment } from './environment.js';
import type { Inputs, Presence } from './inputs.js';
import type { Log } from './log.js';

/** What every stage has, whatever the event. */
export interface Context extends Presence {
  environment: Environment;
  credentials: Credentials;
  log: Log;
  github: () => Promise<GitHub>;
}

/** A run that has a pull request to review. */
export interface ActionRun extends Context {
  inputs: Inputs;
  event: PullEvent;
  /** The command that started it, if one did. */
  order: Order | null;
}

/** Connects on first use, so that a run with nothing to say to GitHub does not even load the client. */
export function lazyGitHub({ apiUrl, repo }: Environment, { githubToken: token }: Credentials): Context['github'] {
  async function connect(): Promise<GitHub> {
    if (!token) throw new InputError("The input github-token is empty; leave it out to use the workflow's token.");
    const { connectGitHub } = await import('../github/client.js');
    return connectGitHub({ apiUrl, token, repo });
  }
  let connection: Promise<GitHub> | undefined;
  return () => (connection ??= connect());
}
