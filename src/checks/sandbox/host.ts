import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { InputError } from '../../domain/errors.js';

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

export const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];

/** The rest of /etc holds the credentials of package managers and of git. */
const SYSTEM_SETTINGS =
  /^(?:alternatives|fonts|group|hosts|java[\w.-]*|ld\.so\.[\w.]+|localtime|mime\.types|nsswitch\.conf|os-release|passwd|protocols|python[\d.]*|services)$/;

/** What programs need from beside their `bin`. Anything else there may be a token, as in ~/.cargo. */
const BESIDE_PROGRAMS = [
  ...['bin', 'shims', 'lib', 'lib64', 'libexec', 'include'],
  ...['version', 'versions', 'installs', 'plugins', 'tools', 'registry', 'pkg'],
];

/** Where the launchers on PATH and a project's .venv find the real programs. */
const STORES_IN_HOME = [
  ...['.rustup/toolchains', '.rustup/settings.toml', '.tool-versions'],
  ...['.local/share/uv/python', '.local/share/uv/tools', '.local/share/pipx/venvs', '.local/pipx/venvs'],
];

/** As in /opt/hostedtoolcache/go/1.24.1/x64 and ~/.nvm/versions/node/v22.1.0. */
const VERSIONED = /\/(?:[A-Za-z_]+[-_]?)?\d+\.\d+[^/]*(?:\/(?:x64|x86|arm64))?$/;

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

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

function searchPath(variable = ''): string[] {
  return variable
    .split(':')
    .filter((folder) => isAbsolute(folder) && existsSync(folder))
    .map((folder) => join(folder, '.'));
}

/** What a check must see to run the programs on PATH. Nothing that holds a `secluded` folder is among it. */
function toolchainPaths(path: readonly string[], home: string, secluded: readonly string[]): string[] {
  const installed = path
    .flatMap((folder) => [folder, realpathSync(folder)])
    .flatMap((folder) => installationOf(folder, home));
  const extras = [...installed, ...STORES_IN_HOME.map((store) => join(home, store))]
    .filter((entry) => existsSync(entry) && !SYSTEM_FOLDERS.some((system) => isWithin(entry, system)))
    .filter((entry) => !secluded.some((folder) => isWithin(folder, realpathSync(entry))));
  return [
    ...SYSTEM_FOLDERS,
    ...readdirSync('/etc')
      .filter((name) => SYSTEM_SETTINGS.test(name))
      .map((name) => join('/etc', name)),
    ...['/etc/ssl/certs', '/etc/ssl/openssl.cnf'],
    ...new Set(extras.filter((entry) => !extras.some((other) => other !== entry && isWithin(entry, other)))),
  ].filter((entry) => existsSync(entry));
}

function installationOf(programs: string, home: string): string[] {
  const prefix = dirname(programs);
  if (!['bin', 'shims'].includes(basename(programs)) || prefix === home) return [programs];
  // One release of a tool is all its own files, but for the settings that a user has added.
  const parts = VERSIONED.test(prefix)
    ? readdirSync(prefix).filter((name) => name !== 'etc' && !name.startsWith('.'))
    : BESIDE_PROGRAMS;
  return parts.map((part) => join(prefix, part));
}
