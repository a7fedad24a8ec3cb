import { dirname, join } from 'node:path';
import { isWithin, SYSTEM_FOLDERS, type Host } from './host.js';

export interface Limits {
  memoryMegabytes: number;
  /** Threads count too. */
  processes: number;
  /** For the copy, and for any one file. The home, /tmp and /dev/shm get a quarter each. */
  diskMegabytes: number;
}

const NOBODY = 65534;

/** The kernel exempts root from the limit on processes, so root builds the sandbox and then becomes nobody. */
const AS_ROOT = {
  options: ['SETUID', 'SETGID', 'SETPCAP'].flatMap((capability) => ['--cap-add', `CAP_${capability}`]),
  prefix: [
    ...['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'],
    ...['--inh-caps=-all', '--bounding-set=-all', '--no-new-privs'],
  ],
};
/** In a user namespace of its own, a check could mount a file system with no limit on its size. */
const AS_USER = { options: ['--unshare-user', '--disable-userns'], prefix: [] };

/**
 * Unpacks the tree from stdin, sets the limits, says so on descriptor 3 and runs the command. Output passes through
 * pipes, since Node's sockets cannot be opened as /dev/stdout. A process left behind gets a second to let go of them.
 */
const SCRIPT = `
command=$1 path=$2
tar -x --skip-old-files --no-same-owner -f - && ulimit -c 0 -u "$3" -f "$4" && echo >&3 || exit
exec 3>&- </dev/null 4> >(exec cat); out=$!
exec 5> >(exec cat >&2 4>&-); err=$!
PATH=$path "$BASH" -o pipefail -c "$command" >&4 2>&5 4>&- 5>&-; status=$?
exec 4>&- 5>&- 2>/dev/null
{ sleep 1; kill $out $err; } &
wait $out $err
exit $status`;

/** Bubblewrap's arguments. Only what is named here exists in the sandbox. */
export function sandboxArguments(
  host: Host,
  limits: Limits,
  command: string,
  dependencies: readonly string[],
): string[] {
  const { options, prefix } = host.asRoot ? AS_ROOT : AS_USER;
  const env = { PATH: '/usr/bin:/bin', HOME: host.home, TMPDIR: '/tmp', LANG: 'C.UTF-8', CI: 'true', NO_COLOR: '1' };
  const ceilings = [limits.processes, limits.diskMegabytes * 1024];
  return [
    ...['net', 'pid', 'ipc', 'uts', 'cgroup-try'].map((namespace) => `--unshare-${namespace}`),
    ...['--die-with-parent', '--new-session', '--info-fd', '4'],
    ...['--hostname', 'localhost', '--cap-drop', 'ALL', ...options],
    ...['--clearenv', ...Object.entries(env).flatMap((variable) => ['--setenv', ...variable])],
    ...['--proc', '/proc', '--dev', '/dev', ...mounts(host, limits, dependencies)],
    ...['--remount-ro', '/dev', '--remount-ro', '/', '--chdir', host.root, '--', ...prefix],
    ...['bash', '--norc', '-c', SCRIPT, 'check', command, host.path.join(':'), ...ceilings.map(String)],
  ];
}

/** All that is writable lives in memory and ends with the check, so nothing it writes ever reaches this machine's disk. */
function mounts({ root, home, toolchain, covered }: Host, limits: Limits, dependencies: readonly string[]): string[] {
  const bytes = limits.diskMegabytes * 2 ** 20;
  const scratch = (size: number) => (at: string) => ['--perms', '0777', '--size', String(size), '--tmpfs', at];
  const byPlace = new Map<string, string[]>();
  for (const at of [...toolchain, ...dependencies.map((folder) => join(root, folder))])
    byPlace.set(at, ['--ro-bind', at, at]);
  for (const at of ['/dev/shm', '/tmp', home, ...covered]) byPlace.set(at, scratch(bytes / 4)(at));
  byPlace.set(root, scratch(bytes)(root));

  // Folders on the way to a mount would otherwise be closed to the user nobody.
  for (const place of [...byPlace.keys()]) {
    for (let at = dirname(place); at !== '/' && at !== '/dev' && !byPlace.has(at); at = dirname(at)) {
      const isSystem = SYSTEM_FOLDERS.some((system) => isWithin(at, system));
      if (!isSystem || covered.some((folder) => isWithin(at, folder)))
        byPlace.set(at, ['--perms', '0777', '--dir', at]);
    }
  }
  return [...byPlace].sort(([a], [b]) => a.length - b.length).flatMap(([, options]) => options);
}
