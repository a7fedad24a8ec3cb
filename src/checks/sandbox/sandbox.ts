import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { decodeText } from '../../domain/decode.js';
import { InputError, messageOf } from '../../domain/errors.js';
import { clip, collapseSpace } from '../../domain/text.js';
import { EMPTY_TREE, type PackedTree } from '../packed-tree.js';
import type { Output } from '../readers/output.js';
import { sandboxArguments, type Limits } from './command.js';
import { surveyHost, type Host } from './host.js';

const WATCH_MILLISECONDS = 25;
const PROBE_SECONDS = 30;
const KILLED = 137;

const FIRST_BYTES = 2 ** 20;
const LAST_BYTES = 2 ** 16;
const LINE_FEED = 0x0a;

export interface Execution extends Output {
  ending: 'exited' | 'timed_out' | 'out_of_memory' | 'not_started';
  /** Null unless it exited. */
  exitCode: number | null;
  /** Part of the output is missing. */
  cut: boolean;
}

interface Captured {
  text: string;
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
    const child = spawn(this.host.bubblewrap, args, {
      env: {},
      cwd: '/',
      stdio: ['pipe', 'pipe', 'pipe', 'pipe', 'pipe'],
    });
    const [stdout, stderr, info] = [capture(child.stdout), capture(child.stderr), capture(child.stdio[4] as Readable)];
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
    await emptied(info().text);

    const [out, err] = [stdout(), stderr()];
    const exitCode = ending === 'exited' ? (child.exitCode ?? KILLED) : null;
    return { ending, exitCode, stdout: out.text, stderr: err.text, cut: out.cut || err.cut };
  }
}

/**
 * Bubblewrap leaves as soon as the command has ended, while the kernel is still killing what the command left behind.
 * The sandbox's first process, which bubblewrap's `info` names, is the last to end.
 */
async function emptied(info: string): Promise<void> {
  const first = /"child-pid": (\d+)/.exec(info)?.[1];
  while (first && /^State:\t[^ZX]/m.test(statusOf(first))) await sleep(WATCH_MILLISECONDS);
}

function remedyFor(stderr: string): string {
  if (stderr.includes('Unknown option')) return 'Install bubblewrap 0.8 or later.';
  if (/execvp|not found|^tar:/m.test(stderr)) return 'It needs bash, GNU tar and, for root, setpriv from util-linux.';
  if (/ulimit|fork|^$/.test(stderr))
    return 'Change --max-memory, --max-processes or --max-disk to what this machine allows.';
  return 'Bubblewrap must be allowed to create namespaces. On Ubuntu 24.04, run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0. A container must permit them too.';
}

/** Keeps the start and the end of a stream of any length. It cuts between lines: half a secret would not be masked. */
function capture(stream: Readable): () => Captured {
  const first: Buffer[] = [];
  let last = Buffer.alloc(0);
  let size = 0;
  stream.on('data', (chunk: Buffer) => {
    const room = Math.max(FIRST_BYTES - size, 0);
    if (room > 0) first.push(chunk.subarray(0, room));
    if (chunk.length > room) last = Buffer.concat([last, chunk.subarray(room)]).subarray(-LAST_BYTES);
    size += chunk.length;
  });
  return () => {
    const start = Buffer.concat(first);
    if (size <= FIRST_BYTES + LAST_BYTES) return { text: decodeText(Buffer.concat([start, last])), cut: false };
    const opening = start.subarray(0, start.lastIndexOf(LINE_FEED) + 1);
    const ending = last.subarray(last.indexOf(LINE_FEED) + 1 || last.length);
    return { text: `${decodeText(opening)}[… output cut …]\n${decodeText(ending)}`, cut: true };
  };
}

/**
 * What a process and all its descendants hold, in memory or in swap. The kernel's own limits are no use here: they are
 * for each process alone, and count what it merely reserves, as V8 and the JVM do on a large scale.
 */
function megabytesUnder(pid: number): number {
  const children = new Map<number, { pid: number; kilobytes: number }[]>();
  for (const name of readdirSync('/proc').filter((entry) => /^\d+$/.test(entry))) {
    const status = statusOf(name);
    const field = (key: string) => Number(new RegExp(`^${key}:\\s+(\\d+)`, 'm').exec(status)?.[1] ?? 0);
    const siblings = children.get(field('PPid')) ?? [];
    siblings.push({ pid: Number(name), kilobytes: field('RssAnon') + field('RssShmem') + field('VmSwap') });
    children.set(field('PPid'), siblings);
  }
  const family = new Set([{ pid, kilobytes: 0 }]);
  for (const member of family) for (const child of children.get(member.pid) ?? []) family.add(child);
  return [...family].reduce((sum, { kilobytes }) => sum + kilobytes, 0) / 1024;
}

function statusOf(pid: string): string {
  try {
    const read = (task: string) => readFileSync(`/proc/${pid}/task/${task}/status`, 'latin1');
    const status = read(pid);
    // Once the first thread has ended, only the others tell of the memory.
    return status.includes('\nState:\tZ') ? read(readdirSync(`/proc/${pid}/task`).at(-1) ?? pid) : status;
  } catch {
    // It has just ended.
    return '';
  }
}
