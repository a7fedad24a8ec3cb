import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { InputError, messageOf } from '../../domain/errors.js';
import { clip, collapseSpace } from '../../domain/text.js';
import { EMPTY_TREE, type PackedTree } from '../packed-tree.js';
import type { Output } from '../readers/output.js';
import { capture } from './capture.js';
import { sandboxArguments, type Limits } from './command.js';
import { surveyHost, type Host } from './host.js';
import { megabytesUnder } from './memory-use.js';

const WATCH_MILLISECONDS = 25;
const PROBE_SECONDS = 30;
const KILLED = 137;

export interface Execution extends Output {
  ending: 'exited' | 'timed_out' | 'out_of_memory' | 'not_started';
  /** Null unless it exited. */
  exitCode: number | null;
  /** Part of the output is missing. */
  cut: boolean;
}

export class Sandbox {
  private constructor(
    private readonly host: Host,
    readonly limits: Limits,
  ) {}

  /** Refuses unless a trial run works. There is no other way to run a check. */
  static async open(root: string, limits: Limits, env: NodeJS.ProcessEnv, platform: string): Promise<Sandbox> {
    const sandbox = new Sandbox(surveyHost(root, env, platform), limits);
    const { exitCode, stderr } = await sandbox
      .run('true', EMPTY_TREE, PROBE_SECONDS)
      .catch((error: unknown) => ({ exitCode: null, stderr: messageOf(error) }));
    if (exitCode === 0) return sandbox;
    throw new InputError(
      `The sandbox does not work here, so no check was run (${clip(collapseSpace(stderr), 300)}). ${remedyFor(stderr)}`,
    );
  }

  /** Runs a shell command on a fresh copy of the tree. When this returns, none of its processes is left. */
  async run(command: string, tree: PackedTree, seconds: number): Promise<Execution> {
    const args = sandboxArguments(this.host, this.limits, command, tree.dependencies);
    // Bubblewrap is process 1 inside, where its environment can be read.
    const child = spawn(this.host.bubblewrap, args, { env: {}, cwd: '/', stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
    const [stdout, stderr] = [capture(child.stdout), capture(child.stderr)];
    let ending = 'not_started' as Execution['ending'];
    child.stdio[3]?.on('data', () => {
      if (ending === 'not_started') ending = 'exited';
    });
    // If it ends before it has read the tree, stderr says why.
    child.stdin.on('error', () => undefined).end(tree.archive);

    const stop = (why: Execution['ending']) => {
      if (child.kill('SIGKILL')) ending = why;
    };
    const deadline = setTimeout(() => stop('timed_out'), seconds * 1000);
    const watch = setInterval(() => {
      if (child.pid && megabytesUnder(child.pid) > this.limits.memoryMegabytes) stop('out_of_memory');
    }, WATCH_MILLISECONDS);
    try {
      await once(child, 'close');
    } finally {
      clearTimeout(deadline);
      clearInterval(watch);
    }

    const [out, err] = [stdout(), stderr()];
    const exitCode = ending === 'exited' ? (child.exitCode ?? KILLED) : null;
    return { ending, exitCode, stdout: out.text, stderr: err.text, cut: out.cut || err.cut };
  }
}

function remedyFor(stderr: string): string {
  if (stderr.includes('Unknown option')) return 'Install bubblewrap 0.8 or later.';
  if (/execvp|not found|^tar:/m.test(stderr)) return 'It needs bash, GNU tar and, for root, setpriv from util-linux.';
  if (/ulimit|fork|^$/.test(stderr))
    return 'Change --max-memory, --max-processes or --max-disk to what this machine allows.';
  return 'Bubblewrap must be allowed to create namespaces. On Ubuntu 24.04, run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0. A container must permit them too.';
}
