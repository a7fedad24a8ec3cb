import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { Socket } from 'node:net';
import { join } from 'node:path';
import { checkedRef, git, gitLine, spawnGit, type GitOptions, type GitResult } from './git-process.js';
import { treePath } from './guard.js';

export interface TreeEntry {
  kind: 'file' | 'executable' | 'link' | 'submodule';
  id: string;
}

const KINDS: Record<string, TreeEntry['kind']> = { '100755': 'executable', '120000': 'link', '160000': 'submodule' };

const IDLE_MILLISECONDS = 500;

type Blob = Buffer | 'too-large' | 'missing';

interface Request {
  resolve: (blob: Blob) => void;
  /** Known once the answer's header has arrived. */
  size: number | null;
  received: number;
  chunks: Buffer[];
}

/** Every entry of a commit or tree that the guard admits, by path. */
export async function readTree(repoDir: string, sha: string): Promise<Map<string, TreeEntry>> {
  const { stdout } = await git(repoDir, ['ls-tree', '-r', '-z', '--full-tree', checkedRef(sha)]);
  const entries = new Map<string, TreeEntry>();
  for (const [, mode = '', id = '', path = ''] of stdout.toString().matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)) {
    if (treePath(path) === path) entries.set(path, { kind: KINDS[mode] ?? 'file', id });
  }
  return entries;
}

const gitFolders = new Map<string, Promise<string>>();

/** Asked of git once, since starting a process is most of what a small review costs. */
export function gitFolder(repoDir: string): Promise<string> {
  const folder = gitFolders.get(repoDir) ?? gitLine(repoDir, ['rev-parse', '--absolute-git-dir']);
  gitFolders.set(repoDir, folder);
  return folder;
}

/**
 * Runs git where it finds no attributes, since `* -diff` in a reviewed tree would make every file look binary.
 * Git takes them from the work tree and the index, so it is given ones that hold none.
 */
export function gitWithoutAttributes(gitDir: string, args: string[], options: GitOptions): Promise<GitResult> {
  const nowhere = join(gitDir, 'lazycoder-no-such-file');
  const settings = [`core.attributesFile=${nowhere}`, 'attr.tree=', 'core.bigFileThreshold=512m'];
  return git(gitDir, [...settings.flatMap((setting) => ['-c', setting]), ...args], {
    ...options,
    env: { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir, GIT_INDEX_FILE: nowhere, GIT_ATTR_NOSYSTEM: '1' },
  });
}

/** Reads any number of blobs through one `git cat-file`, which ends by itself and never keeps Node running. */
export class BlobReader {
  private child: ChildProcessWithoutNullStreams | null = null;
  private idleTimer: NodeJS.Timeout | undefined;
  private readonly requests: Request[] = [];
  private header = '';

  constructor(
    private readonly repoDir: string,
    private readonly maxBytes: number,
  ) {}

  read(id: string): Promise<Blob> {
    clearTimeout(this.idleTimer);
    const child = (this.child ??= this.start());
    keepNodeRunning(child, true);
    child.stdin.write(`${id}\n`);
    return new Promise((resolve) => this.requests.push({ resolve, size: null, received: 0, chunks: [] }));
  }

  private start(): ChildProcessWithoutNullStreams {
    const child = spawnGit(this.repoDir, ['cat-file', '--batch']);
    const stop = (): void => {
      if (this.child !== child) return;
      child.stdin.end();
      this.child = null;
      this.header = '';
      for (const request of this.requests.splice(0)) request.resolve('missing');
    };
    child.stderr.resume();
    child.stdout.on('data', (chunk: Buffer) => {
      this.receive(chunk);
      if (this.requests.length > 0) return;
      keepNodeRunning(child, false);
      this.idleTimer = setTimeout(stop, IDLE_MILLISECONDS).unref();
    });
    return child.on('error', stop).on('close', stop);
  }

  /** An answer is `ID blob SIZE`, the content and a newline; or the one line `ID missing`. */
  private receive(chunk: Buffer): void {
    let rest = chunk;
    for (let request = this.requests[0]; request && rest.length > 0; request = this.requests[0]) {
      const used = request.size === null ? this.takeHeader(request, rest) : this.takeBody(request, request.size, rest);
      rest = rest.subarray(used);
    }
  }

  private takeHeader(request: Request, bytes: Buffer): number {
    const used = bytes.indexOf('\n') + 1 || bytes.length;
    this.header += bytes.toString('latin1', 0, used);
    if (!this.header.endsWith('\n')) return used;
    const size = / (\d+)\n$/.exec(this.header)?.[1];
    this.header = '';
    if (size === undefined) this.requests.shift()?.resolve('missing');
    else request.size = Number(size);
    return used;
  }

  private takeBody(request: Request, size: number, bytes: Buffer): number {
    const part = bytes.subarray(0, size + 1 - request.received);
    const fits = size <= this.maxBytes;
    request.received += part.length;
    if (fits) request.chunks.push(part);
    if (request.received > size)
      this.requests.shift()?.resolve(fits ? Buffer.concat(request.chunks, size) : 'too-large');
    return part.length;
  }
}

function keepNodeRunning(child: ChildProcessWithoutNullStreams, keep: boolean): void {
  const pipes = [child.stdin, child.stdout, child.stderr].filter((pipe) => pipe instanceof Socket);
  for (const handle of [child, ...pipes]) {
    if (keep) handle.ref();
    else handle.unref();
  }
}
