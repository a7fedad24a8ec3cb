import path from 'node:path';
import { Option, type Command } from 'commander';
import { EFFORTS, MODES } from '../domain/options.js';
import type { Model } from '../review/model.js';
import type { Choice, SettingName, Settings } from '../settings/settings.js';
import type { Io } from './io.js';

export interface ModelOptions {
  model?: string;
  maxTokens?: string;
  mode?: string;
  draftEffort?: string;
  reviewEffort?: string;
  config?: string;
  agent?: string;
  journal?: string | undefined;
  offline?: boolean;
}

/** The flags of every command that reviews. */
export function addModelOptions(command: Command): Command {
  return command
    .option('--model <id>', 'the model to ask; with --agent, the name to record')
    .option('--max-tokens <count>', "room for one answer, the model's thinking included")
    .option('--mode <mode>', `who triages: ${MODES.join(', ')}`)
    .option('--draft-effort <level>', `effort of the first reading: ${EFFORTS.join(', ')}`)
    .option('--review-effort <level>', 'effort of triage, at least that of the draft')
    .option('--config <path>', 'a rubric: a JSON file, or a folder with review_rules.json')
    .option('--agent <dir>', 'write requests to this folder for a coding agent; needs no key')
    .addOption(new Option('--journal <dir>', 'keep answers here, so that a second run resumes').conflicts('agent'))
    .addOption(new Option('--offline', 'run the detectors alone; never approves').conflicts(['agent', 'journal']));
}

export async function settingsFrom(options: ModelOptions & { failOn?: string }, io: Io): Promise<Settings> {
  const { resolveSettings } = await import('../settings/resolve.js');
  const variable = (name: SettingName, key: string): Choice => ({ name, value: io.env[key] ?? '', origin: key });
  const flag = (name: SettingName, value = ''): Choice => ({ name, value, origin: `--${name}` });
  return resolveSettings([
    variable('model', 'LAZYCODER_MODEL'),
    variable('max-tokens', 'LAZYCODER_MAX_TOKENS'),
    flag('model', options.model),
    flag('max-tokens', options.maxTokens),
    flag('mode', options.mode),
    flag('draft-effort', options.draftEffort),
    flag('review-effort', options.reviewEffort),
    flag('fail-on', options.failOn),
    flag('config', options.config && path.resolve(io.cwd, options.config)),
  ]);
}

/** Null when there is nobody to ask: the run is offline, or there is no key. */
export async function modelFrom(
  options: ModelOptions,
  settings: Settings,
  io: Io,
): Promise<((treeNote: string | null) => Model) | null> {
  const { connectAgent, connectModel } = await import('../app/connect.js');
  if (options.agent !== undefined) return connectAgent(path.resolve(io.cwd, options.agent), options.model ?? 'agent');

  const apiKey = io.env.ANTHROPIC_API_KEY?.trim();
  if (options.offline || !apiKey) return null;
  const journalDir = options.journal && path.resolve(io.cwd, options.journal);
  const model = await connectModel({ apiKey, env: io.env, settings, journalDir });
  return () => model;
}
