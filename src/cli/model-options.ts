import path from 'node:path';
import { Option, type Command } from 'commander';
import { chooseProvider } from '../app/credentials.js';
import { EFFORTS, MODES, PROVIDERS } from '../domain/options.js';
import type { Model } from '../review/ports/model.js';
import type { Choice, SettingName, Settings } from '../settings/settings.js';
import type { Io } from './io.js';

export interface SettingOptions {
  provider?: string;
  model?: string;
  maxTokens?: string;
  mode?: string;
  draftEffort?: string;
  reviewEffort?: string;
  maxCost?: string;
  maxRunTokens?: string;
  failOn?: string;
  config?: string;
}

export interface ModelOptions extends SettingOptions {
  agent?: string;
  agentCommand?: string;
  journal?: string | undefined;
  offline?: boolean;
}

export const CONFIG_HELP =
  'a settings file (YAML), or a whole rubric (a JSON file, or a folder with review_rules.json)';

/** The flags that choose a setting. */
export function addSettingOptions(command: Command): Command {
  return command
    .option('--provider <name>', `who serves the model: ${PROVIDERS.join(', ')}`)
    .option('--model <id>', 'the model to ask; with an agent, the name to record')
    .option('--max-tokens <count>', "room for one answer, the model's thinking included")
    .option('--mode <mode>', `who triages: ${MODES.join(', ')}`)
    .option('--draft-effort <level>', `effort of the first reading: ${EFFORTS.join(', ')}`)
    .option('--review-effort <level>', 'effort of triage, at least that of the draft')
    .option('--max-cost <dollars>', 'the most that one review may cost')
    .option('--max-run-tokens <count>', 'the same cap in tokens, for a model with no known price')
    .option('--config <path>', CONFIG_HELP);
}

/** The flags of every command that reviews. */
export function addModelOptions(command: Command): Command {
  const alone = (flags: string, description: string, ...others: string[]) =>
    new Option(flags, description).conflicts(others);
  return addSettingOptions(command)
    .addOption(alone('--agent <dir>', 'write requests to this folder for a coding agent; needs no key', 'provider'))
    .addOption(alone('--agent-command <cmd>', 'pipe each request to this command; needs no key', 'agent', 'provider'))
    .addOption(alone('--journal <dir>', 'keep answers here, so that a second run resumes', 'agent'))
    .addOption(alone('--offline', 'run the detectors alone; never approves', 'agent', 'agentCommand', 'journal'));
}

/** The environment, and then the flags. */
export function choicesFrom(options: SettingOptions, io: Io): Choice[] {
  const variable = (name: SettingName, key: string): Choice => ({ name, value: io.env[key] ?? '', origin: key });
  const flag = (name: SettingName, value = ''): Choice => ({ name, value, origin: `--${name}` });
  return [
    variable('model', 'LAZYCODER_MODEL'),
    variable('max-tokens', 'LAZYCODER_MAX_TOKENS'),
    flag('provider', options.provider),
    flag('model', options.model),
    flag('max-tokens', options.maxTokens),
    flag('mode', options.mode),
    flag('draft-effort', options.draftEffort),
    flag('review-effort', options.reviewEffort),
    flag('max-cost', options.maxCost),
    flag('max-run-tokens', options.maxRunTokens),
    flag('fail-on', options.failOn),
    flag('config', options.config && path.resolve(io.cwd, options.config)),
  ];
}

/** Reads no settings file but the one that `--config` names, so that a measurement is the same in every folder. */
export async function settingsFrom(options: SettingOptions, io: Io): Promise<Settings> {
  const { resolveSettings } = await import('../settings/resolve.js');
  return resolveSettings(choicesFrom(options, io));
}

/** Null when there is nobody to ask: the run is offline, or there is no key. */
export async function modelFrom(
  options: ModelOptions,
  settings: Settings,
  { env, cwd }: Io,
): Promise<((treeNote: string | null) => Model) | null> {
  const { connectAgent, connectAgentCommand, connectModel } = await import('../app/connect.js');
  const { agent, agentCommand: command, model: id = 'agent' } = options;
  if (agent !== undefined) return connectAgent(path.resolve(cwd, agent), id);

  const journalDir = options.journal && path.resolve(cwd, options.journal);
  if (command !== undefined) return connectAgentCommand({ command, cwd, env, settings, id, journalDir });

  const keys = { anthropicKey: env.ANTHROPIC_API_KEY ?? '', openaiKey: env.OPENAI_API_KEY ?? '' };
  const { apiKey, ready } = chooseProvider({ chosen: settings.provider, ...keys, env });
  if (options.offline || !ready) return null;
  const model = await connectModel({ apiKey, env, settings, journalDir });
  return () => model;
}
