import path from 'node:path';
import { Option, type Command } from 'commander';
import { chooseProvider } from '../app/credentials.js';
import type { Model } from '../review/ports/model.js';
import type { Choice, Settings } from '../settings/settings.js';
import { fieldOf, SETTINGS, summaryOf, type SettingFields, type SettingName } from '../settings/table.js';
import type { Io } from './io.js';

/** The flags of the table's settings, as they were typed. */
export type SettingOptions = Partial<Record<keyof SettingFields | 'config', string>>;

export interface ModelOptions extends SettingOptions {
  agent?: string;
  agentCommand?: string;
  journal?: string | undefined;
  offline?: boolean;
}

export const CONFIG_HELP =
  'a settings file (YAML), or a whole rubric (a JSON file, or a folder with review_rules.json)';

/** The flags of those settings that have one and are `wanted`. */
export function settingFlags(wanted: (name: SettingName) => boolean = () => true): Option[] {
  return SETTINGS.filter(({ name, flag }) => flag && wanted(name)).map((row) => {
    const option = new Option(`--${row.name} ${row.flag ?? ''}`, asHelp(summaryOf(row)));
    return row.type.kind === 'patterns' ? option.argParser(onePerLine) : option;
  });
}

/** Help is plain text, with no capital or full stop. */
function asHelp(markdown: string): string {
  const plain = markdown.replaceAll('`', '').replace('. One of ', ': ').replace(/\.$/, '');
  return plain.charAt(0).toLowerCase() + plain.slice(1);
}

function onePerLine(value: string, earlier: string | undefined): string {
  return earlier === undefined ? value : `${earlier}\n${value}`;
}

export function addSettingOptions(command: Command, flags = settingFlags()): Command {
  for (const flag of flags) command.addOption(flag);
  return command.option('--config <path>', CONFIG_HELP);
}

function alone(flags: string, description: string, ...others: string[]): Option {
  return new Option(flags, description).conflicts(others);
}

/** The flags of every command that reviews. */
export function addModelOptions(command: Command, flags = settingFlags()): Command {
  return addAnswerOptions(command, flags).addOption(
    alone('--offline', 'run the detectors alone; never approves', 'agent', 'agentCommand', 'journal'),
  );
}

/** The flags that say who answers. */
export function addAnswerOptions(command: Command, flags: Option[]): Command {
  return addSettingOptions(command, flags)
    .addOption(
      alone(
        '--agent <dir>',
        'write requests to this folder for a coding agent, named by --model; needs no key',
        'provider',
      ),
    )
    .addOption(alone('--agent-command <cmd>', 'pipe each request to this command; needs no key', 'agent', 'provider'))
    .addOption(alone('--journal <dir>', 'keep answers here, so that a second run resumes', 'agent'));
}

/** The environment, and then the flags. */
export function choicesFrom(options: SettingOptions, io: Io): Choice[] {
  const typed: Record<string, string | undefined> = options;
  const config = options.config ? path.resolve(io.cwd, options.config) : '';
  const shownAs = config && path.relative(io.cwd, config).replaceAll(path.sep, '/');
  return [
    ...SETTINGS.flatMap(({ name, variable }) =>
      variable ? { name, value: io.env[variable] ?? '', origin: variable } : [],
    ),
    ...SETTINGS.flatMap(({ name, flag }) =>
      flag ? { name, value: typed[fieldOf(name)] ?? '', origin: `--${name}` } : [],
    ),
    { name: 'config', value: config, origin: '--config', shownAs, from: io.cwd },
  ];
}

/** Reads no settings file but the one that `--config` names and what that extends, so that a measurement is the same in every folder. */
export async function settingsFrom(options: SettingOptions, io: Io): Promise<Settings> {
  const { loadSettings } = await import('../settings/load.js');
  const { remotesFor } = await import('./remotes.js');
  const choices = choicesFrom(options, io);
  return (await loadSettings({ choices, base: null, head: null, change: null, remotes: remotesFor(io) })).settings;
}

/** Null when there is nobody to ask: the run is offline, or there is no key. */
export async function modelFrom(
  options: ModelOptions,
  settings: Settings,
  { env, cwd }: Io,
  { patient = true } = {},
): Promise<((treeNote: string | null) => Model) | null> {
  if (options.offline) return null;
  const { connectAgent, connectAgentCommand, connectModel } = await import('../app/connect.js');
  const { agent, agentCommand: command, model: id = 'agent' } = options;
  if (agent !== undefined) return connectAgent(path.resolve(cwd, agent), id);

  const journalDir = options.journal && path.resolve(cwd, options.journal);
  if (command !== undefined) return connectAgentCommand({ command, cwd, env, settings, id, journalDir });

  const keys = { anthropicKey: env.ANTHROPIC_API_KEY ?? '', openaiKey: env.OPENAI_API_KEY ?? '' };
  const { apiKey, ready } = chooseProvider({ chosen: settings.provider, ...keys, env });
  if (!ready) return null;
  const model = await connectModel({ apiKey, env, settings, journalDir, patient });
  return () => model;
}

/** What is missing when `modelFrom` finds no key. */
export function keyVariableOf({ provider }: Settings): string {
  return provider === 'openai' ? 'OPENAI_API_KEY' : 'ANTHROPIC_API_KEY';
}
