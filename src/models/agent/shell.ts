import { spawn, spawnSync } from 'node:child_process';

interface ShellOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  input: string;
  seconds: number;
  maxBytes: number;
}

export type ShellResult =
  /** `status` is an exit code, or the name of a signal. `stderr` is only its end. */
  | { kind: 'ended'; status: number | string; stdout: Buffer; stderr: string }
  | { kind: 'not-started'; reason: string }
  | { kind: 'timed-out' | 'too-much-output' };

const STDERR_CHARS = 16_000;

/** How long output is awaited after the command has ended, when something that it started holds the pipes open. */
const DRAIN_MS = 1000;

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const IS_WINDOWS = process.platform === 'win32';

const running = new Set<number>();

/** Runs a command line in the system's shell. However that ends, its process group ends with it. */
export function runShell(command: string, { cwd, env, input, seconds, maxBytes }: ShellOptions): Promise<ShellResult> {
  return new Promise((resolve) => {
    const child = spawn(command, { cwd, env, shell: true, detached: !IS_WINDOWS, windowsHide: true });
    const { pid } = child;
    child.on('error', ({ message }) => resolve({ kind: 'not-started', reason: message }));
    if (pid === undefined) return;

    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = '';
    const finish = (result: ShellResult) => {
      clearTimeout(timer);
      release(pid);
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
      resolve(result);
    };
    const ended = () => {
      finish({
        kind: 'ended',
        status: child.exitCode ?? String(child.signalCode),
        stdout: Buffer.concat(chunks),
        stderr,
      });
    };
    let timer = setTimeout(() => finish({ kind: 'timed-out' }), seconds * 1000);

    watch(pid);
    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) finish({ kind: 'too-much-output' });
      else chunks.push(chunk);
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-STDERR_CHARS)));
    child.on('exit', () => {
      clearTimeout(timer);
      timer = setTimeout(ended, DRAIN_MS);
      // Once nothing holds the id, the system may give it to a stranger.
      if (!hasGroup(pid)) forget(pid);
    });
    child.on('close', ended);
    // A command may end before it has read its input. Its exit code tells why.
    child.stdin.on('error', () => undefined).end(input);
  });
}

/** A group of its own does not get the terminal's Ctrl-C, so it has to be ended when this process is. */
function watch(pid: number): void {
  if (running.size === 0) {
    process.on('exit', releaseAll);
    for (const signal of SIGNALS) process.on(signal, passOn);
  }
  running.add(pid);
}

function release(pid: number): void {
  if (running.has(pid)) killTree(pid);
  forget(pid);
}

function forget(pid: number): void {
  if (!running.delete(pid) || running.size > 0) return;
  process.off('exit', releaseAll);
  for (const signal of SIGNALS) process.off(signal, passOn);
}

function releaseAll(): void {
  for (const pid of running) release(pid);
}

function passOn(signal: NodeJS.Signals): void {
  releaseAll();
  process.kill(process.pid, signal);
}

function hasGroup(pid: number): boolean {
  try {
    return !IS_WINDOWS && process.kill(-pid, 0);
  } catch {
    return false;
  }
}

function killTree(pid: number): void {
  try {
    if (IS_WINDOWS) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    else process.kill(-pid, 'SIGKILL');
  } catch {
    // Nothing of it was left.
  }
}
