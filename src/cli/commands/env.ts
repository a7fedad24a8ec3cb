import { InvalidArgumentError, Option, type Command } from 'commander';
import { InputError } from '../../domain/errors.js';
import { inertJson } from '../../render/inert.js';
import type { SettingName } from '../../settings/table.js';
import type { Io } from '../io.js';
import { modelFrom, settingFlags, settingsFrom, type ModelOptions } from '../options.js';
import { reportPending } from '../output.js';

interface EnvOptions extends ModelOptions {
  port?: number;
  run?: boolean;
  json?: boolean;
}

const HIGHEST_PORT = 65_535;
const PLAYER_SETTINGS: SettingName[] = ['provider', 'model', 'max-tokens'];

export function addEnvCommand(program: Command, io: Io): void {
  const forRun = (flags: string, description: string) => new Option(flags, description).conflicts('port');
  const command = program
    .command('env')
    .description('serve a graded review environment, or play one episode of it')
    .option('--port <number>', 'listen on this port of 127.0.0.1; 0 picks a free one', parsePort)
    .addOption(forRun('--run', 'play an episode with the configured model, or with --agent'))
    .addOption(forRun('--agent <dir>', 'write requests to this folder for a coding agent; needs no key'))
    .addOption(forRun('--agent-command <cmd>', 'pipe each request to this command; needs no key').conflicts('agent'))
    .addOption(forRun('--journal <dir>', 'keep answers here, so that a second run resumes').conflicts('agent'))
    .addOption(forRun('--json', 'print the episode as JSON, with every answer'));
  for (const flag of settingFlags((name) => PLAYER_SETTINGS.includes(name))) command.addOption(flag.conflicts('port'));
  command.action((options: EnvOptions) => {
    if (options.run) return play(options, io);
    if (options.port !== undefined) return serve(options.port, io);
    throw new InputError('Give --port N to serve the environment, or --run to play an episode.');
  });
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= HIGHEST_PORT) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from 0 to ${HIGHEST_PORT}.`);
}

async function serve(port: number, io: Io): Promise<void> {
  const { openEnvRoutes } = await import('../../evals/environment/routes.js');
  const { listen } = await import('../../evals/environment/server.js');
  const { loadTasks } = await import('../../evals/environment/tasks.js');

  const listener = await listen(openEnvRoutes(loadTasks()), port);
  const stopped = io.interrupted();
  io.out(listener.url);
  io.note('POST /reset begins an episode. Ctrl+C stops the server.');
  await stopped;
  await listener.close();
  io.exit(0);
}

async function play(options: EnvOptions, io: Io): Promise<void> {
  const { playEpisode } = await import('../../evals/environment/play.js');
  const { renderEpisode } = await import('../../evals/environment/play.js');
  const { loadTasks } = await import('../../evals/environment/tasks.js');

  const settings = await settingsFrom(options, io);
  const model = (await modelFrom(options, settings, io))?.(null);
  if (!model) throw new InputError("There is no model to play. Set the provider's key, or give --agent DIR.");

  const result = await playEpisode(loadTasks(), model, settings);
  // Gradings name the expected issues, so none is printed while the player can still use it.
  if (result.kind === 'pending') {
    reportPending([result.pending], io, options.json);
    return;
  }
  if (result.kind === 'failed') throw new InputError(`The episode was not finished. ${result.reason}`);

  const { score, bestRewards, attempts } = result.episode;
  const report = { answered_by: model.id, score, best_rewards: bestRewards, steps: attempts };
  io.out(options.json ? inertJson(report, 2) : renderEpisode(result.episode, model.id));
  io.exit(0);
}
