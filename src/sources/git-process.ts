import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { InputError } from '../domain/errors.js';
import { clip, collapseSpace } from '../domain/text.js';

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  /** Git is stopped once it has written more than this. */
  maxBytes?: number;
  /** The exit codes that are answers. Any other throws. By default, only 0. */
  accept?: number[];
}

export interface GitResult {
  stdout: Buffer;
  /** Null when git was stopped at `maxBytes`. */
  status: number | null;
}

/** Hooks and shells set these, and they would point git at another repository or change what it prints. */
const UNWANTED_VARIABLES =
  /^GIT_(?:DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|PREFIX|DIFF_OPTS|EXTERNAL_DIFF|ATTR_SOURCE|\w+_PATHSPECS)$/;

const FIXED_VARIABLES = {
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_LITERAL_PATHSPECS: '1',
};

export function spawnGit(dir: string, args: string[], env: GitOptions['env'] = {}): ChildProcessWithoutNullStreams {
  const inherited = Object.entries(process.env).filter(([name]) => !UNWANTED_VARIABLES.test(name));
  const child = spawn('git', ['-C', dir, '-c', 'core.fsmonitor=false', ...args], {
    env: { ...Object.fromEntries(inherited), ...FIXED_VARIABLES, ...env },
    windowsHide: true,
  });
  // Git may exit before it has read its input. Its exit code tells why.
  child.stdin.on('error', () => undefined);
  return child;
}

/** Runs git in a folder, with no shell. A failure is an `InputError`. */
export function git(dir: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { input, env, maxBytes = Infinity, accept = [0] } = options;
  return new Promise((resolve, reject) => {
    const child = spawnGit(dir, args, env);
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = '';
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size <= maxBytes) return;
      child.stdout.destroy();
      child.kill();
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-2000)));
    child.on('error', (cause) => {
      reject(new InputError(`git could not be started (${cause.message}). Install git and put it on PATH.`, { cause }));
    });
    child.on('close', (status) => {
      if (size > maxBytes) resolve({ stdout: Buffer.concat(chunks, maxBytes), status: null });
      else if (status !== null && accept.includes(status)) resolve({ stdout: Buffer.concat(chunks), status });
      else reject(failure(dir, stderr));
    });
    child.stdin.end(input);
  });
}

/** Runs a command that prints one line, and returns that line. */
export async function gitLine(dir: string, args: string[], options?: GitOptions): Promise<string> {
  return (await git(dir, args, options)).stdout.toString().replace(/\r?\n$/, '');
}

/** The paths that a command printed under `-z`. */
export function pathsIn({ stdout }: GitResult): string[] {
  return stdout.toString().split('\0').slice(0, -1);
}

/** Refuses a name that git would take for an option. */
export function checkedRef(ref: string): string {
  if (/^[^-\0][^\0]*$/.test(ref)) return ref;
  throw new InputError(`${JSON.stringify(clip(ref, 80))} is not a git revision. Name a branch, a tag or a commit.`);
}

export class NoRepositoryError extends InputError {}

function failure(dir: string, stderr: string): InputError {
  if (/not a git repository|cannot change to/.test(stderr)) {
    return new NoRepositoryError(`${dir} is not in a git repository. Run this in a clone, or pass a diff file.`);
  }
  if (stderr.includes('from promisor remote')) {
    return new InputError(
      `${dir} is a partial clone, and git could not fetch files that it lacks. Give git access to the remote, or use a clone with no filter.`,
    );
  }
  return new InputError(`git failed in ${dir}: ${clip(collapseSpace(stderr), 500) || 'it gave no reason.'}`);
}
