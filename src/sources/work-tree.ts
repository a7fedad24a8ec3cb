import { existsSync, lstatSync } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../domain/errors.js';
import type { Limits } from '../domain/guardrails.js';
import { counted } from '../domain/text.js';
import { gitFolder } from './git-objects.js';
import { git, gitLine, pathsIn } from './git-process.js';

interface WorkTree {
  /** The id of a tree that holds the files as they are now. */
  tree: string;
  /** HEAD, if the tree is that commit's. */
  commit: string | null;
  /** Of the files that git neither tracks nor ignores, those in the tree and those left out of it. */
  added: string[];
  untracked: string[];
}

/** Takes in untracked files, but for those at the absolute paths in `except`. */
interface Intake {
  limits: Pick<Limits, 'files' | 'diff_bytes'>;
  except: readonly string[];
}

type Env = Record<string, string>;

export function snapshotWorkTree(root: string, intake: Intake | null = null): Promise<WorkTree> {
  return onCopyOfIndex(root, null, async (env) => {
    const [modified, others, head] = await Promise.all([
      git(root, ['ls-files', '-z', '--modified'], { env }),
      git(root, ['ls-files', '-z', '--others', '--exclude-standard'], { env }),
      gitLine(root, ['rev-list', '-1', '--ignore-missing', '--format=%T', 'HEAD', '--']),
    ]);
    const strays = pathsIn(others).filter((path) => !intake?.except.includes(join(root, path)));
    // Git lists a repository inside this one as a folder.
    const isTaken = (path: string) => intake !== null && !path.endsWith('/');
    const added = strays.filter(isTaken);
    if (intake) refuseTooMuch(root, added, intake.limits);

    const input = Buffer.concat([modified.stdout, ...added.map((path) => Buffer.from(`${path}\0`))]);
    const update = ['update-index', '--no-split-index', '--add', '--remove', '--replace', '-z', '--stdin'];
    if (input.length > 0) await git(root, update, { env, input });
    const tree = await writeTree(root, env);
    // Empty before the first commit.
    const [, commit = null, committedTree] = head.split(/\s/);
    return {
      tree,
      commit: tree === committedTree ? commit : null,
      added,
      untracked: strays.filter((path) => !isTaken(path)),
    };
  });
}

/** The id of the tree that is staged in `index`, or else in the checkout's own. */
export function snapshotIndex(root: string, index: string | null): Promise<string> {
  return onCopyOfIndex(root, index, (env) => writeTree(root, env));
}

/** The user's staging is left as it is, and its lock is never taken. */
async function onCopyOfIndex<T>(root: string, index: string | null, use: (env: Env) => Promise<T>): Promise<T> {
  const original = index ?? join(await gitFolder(root), 'index');
  const scratch = await mkdtemp(join(tmpdir(), 'lazycoder-index-'));
  const env = { GIT_INDEX_FILE: join(scratch, 'index') };
  try {
    // Git trusts what an index says of a file only if the index is the younger, so the copy keeps its age.
    if (existsSync(original)) await cp(original, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    return await use(env);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function writeTree(root: string, env: Env): Promise<string> {
  try {
    // A partial clone need not have the files that it has not checked out.
    return await gitLine(root, ['write-tree', '--missing-ok'], { env });
  } catch (cause) {
    const [conflict] = pathsIn(await git(root, ['ls-files', '-z', '--unmerged'], { env }));
    if (conflict === undefined) throw cause;
    const path = conflict.slice(conflict.indexOf('\t') + 1);
    throw new InputError(`${path} has an unresolved conflict. Resolve each conflict, and git add the file.`, { cause });
  }
}

/** Asked before git stores a copy of each file. */
function refuseTooMuch(root: string, paths: readonly string[], limits: Intake['limits']): void {
  const tooMany = paths.length > limits.files;
  const weights = new Map<string, number>();
  let total = 0;
  for (const path of paths) {
    const weight = tooMany ? 1 : (lstatSync(join(root, path), { throwIfNoEntry: false })?.size ?? 0);
    const [top = ''] = path.split('/');
    weights.set(top, (weights.get(top) ?? 0) + weight);
    total += weight;
  }
  if (!tooMany && total <= limits.diff_bytes) return;
  const [[heaviest] = ['']] = [...weights].sort(([, a], [, b]) => b - a);
  const limit = tooMany ? counted(limits.files, 'file') : counted(limits.diff_bytes, 'byte');
  throw new InputError(
    `The untracked files pass the limit of ${limit}, mostly in ${heaviest}. Add that to .gitignore, or give --base REF alone to leave them out.`,
  );
}
