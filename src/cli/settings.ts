import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Source } from '../review/ports/source.js';
import { SETTINGS_FILES } from '../settings/file/settings-file.js';
import { loadSettings, type LoadedSettings, type SettingsRequest } from '../settings/load.js';
import { folderSource } from '../sources/folder.js';
import { gitSource } from '../sources/git.js';
import { checkoutRound, locateBase, type Base } from './change.js';
import type { Io } from './io.js';
import { choicesFrom, type SettingOptions } from './options.js';

const LARGEST_POLICY_FILE = 2_000_000;

type SettingsReader = (subject?: Pick<SettingsRequest, 'change' | 'head'>) => Promise<LoadedSettings>;

const NO_SUBJECT = { change: null, head: null };

/** The settings in force, for a command that has no change to review. */
export async function teamSettings(options: SettingOptions & { base?: string }, io: Io): Promise<LoadedSettings> {
  const base = options.base === undefined ? null : await locateBase(options.base, io.cwd);
  return settingsReader(options, base, io)();
}

/** Reads from the tip of `base`, whose tree is listed only once, or else from the work tree round the current folder. */
export function settingsReader(options: SettingOptions, base: Base | null, io: Io): SettingsReader {
  const choices = choicesFrom(options, io);
  if (base) {
    const source = gitSource(base.root, base.tip, LARGEST_POLICY_FILE);
    return (subject = NO_SUBJECT) => loadSettings({ ...subject, choices, base: source });
  }

  const root = checkoutRound(io.cwd);
  const source = root === null ? null : workTree(root);
  const strays =
    root === io.cwd || options.config ? [] : SETTINGS_FILES.filter((name) => existsSync(path.join(io.cwd, name)));
  const unread = (name: string) =>
    `${name} in this folder is not read, since this is not the top of a git checkout. Name it with --config.`;
  return async (subject = NO_SUBJECT) => {
    const { settings, warnings } = await loadSettings({ ...subject, choices, base: source, baseIsWorkTree: true });
    return { settings, warnings: [...warnings, ...strays.map(unread)] };
  };
}

/** Listing would walk every installed dependency, whereas a read from disk costs nothing. */
function workTree(root: string): Source {
  const list = () => Promise.resolve({ entries: [], partial: 'a work tree is not listed' });
  return { ...folderSource(root, LARGEST_POLICY_FILE), list };
}
