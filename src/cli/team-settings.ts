import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Change } from '../domain/change.js';
import type { Source } from '../review/source.js';
import { loadSettings, type LoadedSettings } from '../settings/load.js';
import { SETTINGS_FILES } from '../settings/settings-file.js';
import { folderSource } from '../sources/folder.js';
import { gitSource } from '../sources/git.js';
import { checkoutRound, locateBase } from './checkout.js';
import type { Io } from './io.js';
import { choicesFrom, type SettingOptions } from './model-options.js';

const LARGEST_POLICY_FILE = 2_000_000;

/** The settings in force: from the tip of `--base`, or else from the work tree round the current folder. */
export async function teamSettings(
  options: SettingOptions & { base?: string },
  io: Io,
  { change, head }: { change: Change | null; head: Source | null } = { change: null, head: null },
): Promise<LoadedSettings> {
  const request = { choices: choicesFrom(options, io), change, head };
  if (options.base !== undefined) {
    const { root, tip } = await locateBase(options.base, io.cwd);
    return loadSettings({ ...request, base: gitSource(root, tip, LARGEST_POLICY_FILE) });
  }

  const root = checkoutRound(io.cwd);
  const base = root === null ? null : workTree(root);
  const { settings, warnings } = await loadSettings({ ...request, base, baseIsWorkTree: true });
  const strays =
    root === io.cwd || options.config ? [] : SETTINGS_FILES.filter((name) => existsSync(path.join(io.cwd, name)));
  const unread = (name: string) =>
    `${name} in this folder is not read, since this is not the top of a git checkout. Name it with --config.`;
  return { settings, warnings: [...warnings, ...strays.map(unread)] };
}

/** Listing would walk every installed dependency, whereas a read from disk costs nothing. */
function workTree(root: string): Source {
  const list = () => Promise.resolve({ entries: [], partial: 'a work tree is not listed' });
  return { ...folderSource(root, LARGEST_POLICY_FILE), list };
}
