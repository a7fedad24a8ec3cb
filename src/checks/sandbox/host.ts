import { existsSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../domain/errors.js';
import { isWithin, searchPath, SYSTEM_FOLDERS, toolchainPaths } from './toolchain.js';

/** What a sandbox takes from this machine. */
export interface Host {
  bubblewrap: string;
  asRoot: boolean;
  /** The copy and an empty home keep their real paths, which scripts in a .venv and version managers rely on. */
  root: string;
  home: string;
  path: string[];
  /** Shown read-only. */
  toolchain: string[];
  /** Private folders that lie inside the toolchain, and so must be covered. */
  covered: string[];
}

export function surveyHost(root: string, env: Record<string, string | undefined>, platform: string): Host {
  if (platform !== 'linux') {
    throw new InputError(
      'Checks run only on Linux, where bubblewrap can confine them. Use a Linux machine, or run the tools yourself and give their SARIF to the review.',
    );
  }
  const path = searchPath(env.PATH);
  // The checkout's own programs are the change's to choose.
  const outside = path.filter((folder) => !isWithin(realpathSync(folder), root));
  const bubblewrap = outside.map((folder) => join(folder, 'bwrap')).find((file) => existsSync(file));
  if (bubblewrap === undefined) {
    throw new InputError('Checks need bubblewrap, which is not on PATH. Install it: sudo apt-get install bubblewrap');
  }

  const given = env.HOME || homedir();
  const home = existsSync(given) && given !== '/' ? realpathSync(given) : '/home/check';
  const secluded = [home, root, tmpdir(), env.RUNNER_TEMP, env.RUNNER_WORKSPACE]
    .filter((folder) => folder !== undefined)
    .map((folder) => (existsSync(folder) ? realpathSync(folder) : folder));
  const toolchain = toolchainPaths(outside, home, secluded).filter((entry) => !isWithin(entry, root));
  const covered = secluded.filter((folder) => SYSTEM_FOLDERS.some((system) => isWithin(folder, system)));
  return { bubblewrap, asRoot: process.getuid?.() === 0, root, home, path, toolchain, covered };
}
