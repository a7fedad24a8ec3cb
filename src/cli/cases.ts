import path from 'node:path';
import type { Command } from 'commander';
import { credentialsIn } from '../app/credentials.js';
import { InputError } from '../domain/errors.js';
import type { CaseRun, Reviewer, Waiting } from '../evals/run-cases.js';
import { inertLine } from '../render/inert.js';
import type { Settings } from '../settings/settings.js';
import type { Io } from './io.js';
import { addModelOptions, modelFrom, settingFlags, type ModelOptions } from './options.js';
import { reportPending } from './output.js';

export const EXIT_FELL_SHORT = 1;

/** What `eval`, `corpus run` and `backtest` have in common. */
export interface CaseOptions extends ModelOptions {
  only?: string[];
  work: string;
  score: boolean;
  json?: boolean;
}

export function addCaseOptions(command: Command): Command {
  // A measurement has no gate.
  const flags = settingFlags((name) => name !== 'fail-on');
  return addModelOptions(command, flags)
    .option('--only <names...>', 'only these cases, by id or alias')
    .option('--work <dir>', 'where fetched commits and exported trees are kept', path.join('.lazycoder', 'evals'))
    .option('--no-score', 'stop after the reviews, showing no label')
    .option('--json', 'print the report as JSON, with every candidate');
}

export async function reviewerFrom(options: CaseOptions, settings: Settings, io: Io): Promise<Reviewer> {
  const modelFor = await modelFrom(options, settings, io);
  if (!modelFor && !options.offline) {
    throw new InputError("There is no model to measure. Set the provider's key, or give --agent DIR or --offline.");
  }
  return {
    settings,
    modelFor: modelFor ?? (() => null),
    credentials: credentialsIn(io.env),
    trees: options.agent === undefined ? null : path.resolve(io.cwd, options.work, 'trees'),
    onProgress: (done, cases) => io.progress(`Ran ${done} of ${cases} cases`),
  };
}

export function reportWaiting(waiting: readonly Waiting[], { json }: CaseOptions, io: Io): void {
  const requests = waiting.map(({ alias, request }) => ({ ...request, alias }));
  reportPending(requests, io, json);
}

/** Names cases by alias only, since whoever answered them reads this. */
export async function reportDone(runs: readonly CaseRun[], io: Io): Promise<void> {
  const { shortfallOf } = await import('../evals/run-cases.js');
  const shortfalls = runs.flatMap(({ subject, result }) => {
    const shortfall = shortfallOf(result);
    return shortfall === null ? [] : `case ${subject.alias}: ${shortfall}`;
  });
  for (const shortfall of shortfalls) io.note(inertLine(shortfall));
  io.out('done');
  io.exit(shortfalls.length === 0 ? 0 : EXIT_FELL_SHORT);
}
