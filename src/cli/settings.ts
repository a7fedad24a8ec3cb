import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Source } from '../review/ports/source.js';
import { SETTINGS_FILES } from '../settings/file/settings-file.js';
import { loadSettings, type LoadedSettings, type SettingsRequest } from '../settings/load.js';
import { folderSource } from '../sources/folder.js';
import { git, pathsIn } from '../sources/git-process.js';
import { checkoutRound, LARGEST_POLICY_FILE, locateBase, type Base } from './change.js';
import type { Io } from './io.js';
import { choicesFrom, type SettingOptions } from './options.js';
import { remotesFor } from './remotes.js';

type SettingsReader = (
  subject?: Pick<SettingsRequest, 'change' | 'head' | 'survey' | 'unguided'>,
) => Promise<LoadedSettings>;

const NO_SUBJECT = { change: null, head: null };

/** The settings in force, for a command that has no change to review. */
export async function teamSettings(options: SettingOptions & { base?: string }, io: Io): Promise<LoadedSettings> {
  const base = options.base === undefined ? null : await locateBase(options.base, io.cwd);
  return settingsReader(options, base, io)();
}

/** The same, with the guidance and the stray settings files of every folder. */
export async function surveySettings(options: SettingOptions & { base?: string }, io: Io): Promise<LoadedSettings> {
  const base = options.base === undefined ? null : await locateBase(options.base, io.cwd);
  const root = checkoutRound(io.cwd);
  const list = base ? ['ls-tree', '-rz', '--name-only', base.tip] : ['ls-files', '-z', '-co', '--exclude-standard'];
  const survey = root === null ? [] : pathsIn(await git(root, list, { accept: [0, 128] }));
  return settingsReader(options, base, io)({ ...NO_SUBJECT, survey });
}

/** Reads from the tip of `base`, whose tree is listed only once, or else from the work tree round the current folder. */
export function settingsReader(options: SettingOptions, base: Base | null, io: Io): SettingsReader {
  const given = { choices: choicesFrom(options, io), remotes: remotesFor(io) };
  if (base) return (subject = NO_SUBJECT) => loadSettings({ ...subject, ...given, base: base.source });

  const root = checkoutRound(io.cwd);
  const source = root === null ? null : workTree(root);
  const strays =
    root !== null || options.config ? [] : SETTINGS_FILES.filter((name) => existsSync(path.join(io.cwd, name)));
  const unread = (name: string) =>
    `${name} in this folder is not read, since it is in no git checkout. Name it with --config.`;
  return async (subject = NO_SUBJECT) => {
    const { settings, warnings } = await loadSettings({ ...subject, ...given, base: source, baseIsWorkTree: true });
    return { settings, warnings: [...warnings, ...strays.map(unread)] };
  };
}

/** Listing it all would walk every installed dependency, whereas a read from disk costs nothing. */
function workTree(root: string): Source {
  const source = folderSource(root, LARGEST_POLICY_FILE);
  const unlisted = Promise.resolve({ entries: [], partial: 'a work tree is not listed' });
  return { ...source, list: (folder) => (folder === '' ? unlisted : source.list(folder)) };
}
