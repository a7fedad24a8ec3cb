import type { Env, ProviderChoice } from '../app/credentials.js';
import type { Mode } from '../domain/options.js';
import type { GitHub } from '../github/api/client.js';
import type { Model } from '../review/ports/model.js';
import type { Choice, Settings } from '../settings/settings.js';

/** The world outside a run. Connections are made only when they are needed. */
export interface Services {
  connectGitHub: () => Promise<GitHub>;
  /** With the token for the repositories that the settings extend. */
  connectForExtends: () => Promise<GitHub>;
  connectModel: (settings: Settings, apiKey: string) => Promise<Model>;
  clock: Clock;
  log: Log;
  /** Rejects with an error that nothing awaits, which ends the run as any other error does. */
  crash: Promise<never>;
  /** Resolves when the runner cancels the job. */
  cancellation: Promise<unknown>;
}

export interface Clock {
  now: () => Date;
  sleep: (milliseconds: number) => Promise<void>;
}

/** Whatever goes in comes out as one line that holds no command to the runner and no credential. */
export interface Log {
  info(text: string): void;
  warning(text: string): void;
  /** Also fails the step. */
  failure(text: string): void;
  /** Shown beside the file in the diff, with no permission needed. It does not fail the step. */
  annotation(
    level: 'error' | 'warning',
    text: string,
    place: { file: string; startLine?: number; endLine?: number },
  ): void;
  mask(text: string): string;
}

/** The workflow that a run belongs to. */
export interface Workflow {
  /** Of the commit status, and in the comments' markers. */
  name: string;
  commands: boolean;
  eventName: string;
  /** Where the sandbox looks for the toolchain. None of it is passed to a test. */
  env: Env;
  repositoryUrl: string;
  runUrl: string | null;
  /** Where a checkout would be. */
  workspace: string | null;
  /** The run's own credentials, masked wherever they turn up. */
  secrets: string[];
  /** Called once the head is known, so that a mistake in the inputs still reaches its commit status. */
  readInputs: () => Inputs;
}

export interface Inputs {
  choices: Choice[];
  /** Undefined when the workflow leaves it to the settings file. */
  mode: Mode | undefined;
  access: ProviderChoice;
  /** Signs the memory. Without it, nothing is remembered. */
  stateSecret: string | null;
  toolFiles: ToolFiles;
  comment: boolean;
  drafts: boolean;
  requireReview: boolean;
  offline: boolean;
  prove: boolean;
}

/** Paths as the workflow gives them. A comment's run usually lacks the files. */
export interface ToolFiles {
  /** What `lazycoder checks` wrote, or empty. */
  resultFile: string;
  sarifFiles: string[];
}
