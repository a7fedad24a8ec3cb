import { existsSync } from 'node:fs';
import { cp, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError } from '../domain/errors.js';
import { counted } from '../domain/text.js';
import { gitFolder, gitWithoutAttributes } from './git-objects.js';
import { checkedRef, git, gitLine, NoRepositoryError, pathsIn } from './git-process.js';

/** `diff-tree` ignores the settings that restyle `git diff`. The options overrule the few that it does read. */
const DIFF = [
  ...['diff-tree', '-r', '--patch', '--full-index', '--find-renames', '-l5000', '--indent-heuristic'],
  ...['--no-ext-diff', '--no-textconv', '--no-color', '--ignore-submodules=none'],
];

interface WorkTree {
  /** The id of a tree that holds the tracked files as they are now. */
  tree: string;
  /** HEAD, if nothing tracked differs from it. */
  commit: string | null;
  /** Files that git neither tracks nor ignores. They are not in the tree. */
  untracked: string[];
}

/** The full id of the commit that `ref` names, or null if this clone has none. */
export async function resolveCommit(repoDir: string, ref: string): Promise<string | null> {
  const args = ['rev-parse', '--verify', '--quiet', `${checkedRef(ref)}^{commit}`];
  const id = await gitLine(repoDir, args, { accept: [0, 1] });
  return /^[0-9a-f]+$/.test(id) ? id : null;
}

export function emptyTree(repoDir: string): Promise<string> {
  return gitLine(repoDir, ['hash-object', '-t', 'tree', '--stdin']);
}

/** Null when either commit is missing or the clone holds no shared ancestor, as in a shallow one. */
export async function mergeBase(repoDir: string, a: string, b: string): Promise<string | null> {
  const [first, second] = await Promise.all([resolveCommit(repoDir, a), resolveCommit(repoDir, b)]);
  if (first === null || second === null) return null;
  return (await gitLine(repoDir, ['merge-base', first, second], { accept: [0, 1] })) || null;
}

/** The top of the work tree that holds `dir`, or null if none does. */
export async function repositoryRoot(dir: string): Promise<string | null> {
  try {
    const [inside, up = ''] = (await gitLine(dir, ['rev-parse', '--is-inside-work-tree', '--show-cdup'])).split('\n');
    return inside === 'true' ? resolve(await realpath(dir), up) : null;
  } catch (error) {
    if (error instanceof NoRepositoryError) return null;
    throw error;
  }
}

/** The diff between two commits or trees. One of more than `maxBytes` is refused without reading the rest. */
export async function gitDiff(repoDir: string, base: string, head: string, maxBytes: number): Promise<Uint8Array> {
  const args = [...DIFF, checkedRef(base), checkedRef(head), '--'];
  const { stdout, status } = await gitWithoutAttributes(await gitFolder(repoDir), args, { maxBytes });
  if (status !== null) return stdout;
  throw new InputError(
    `The diff is larger than the limit of ${counted(maxBytes, 'byte')}. Review the change in parts.`,
  );
}

/** The files that git tracks under a folder, relative to it. */
export async function trackedFiles(dir: string): Promise<string[]> {
  if ((await repositoryRoot(dir)) === null) return [];
  return [...new Set(pathsIn(await git(dir, ['ls-files', '-z'])))];
}

/** Works on a copy of the index, so the user's staging is left as it is. */
export async function snapshotWorkTree(root: string): Promise<WorkTree> {
  const usersIndex = join(await gitFolder(root), 'index');
  const scratch = await mkdtemp(join(tmpdir(), 'lazycoder-index-'));
  const env = { GIT_INDEX_FILE: join(scratch, 'index') };
  try {
    // Git trusts what an index says of a file only if the index is the younger, so the copy keeps its age.
    if (existsSync(usersIndex)) await cp(usersIndex, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    const [modified, others, head] = await Promise.all([
      git(root, ['ls-files', '-z', '--modified'], { env }),
      git(root, ['ls-files', '-z', '--others', '--exclude-standard'], { env }),
      gitLine(root, ['rev-list', '-1', '--ignore-missing', '--format=%T', 'HEAD', '--']),
    ]);
    const update = ['update-index', '--no-split-index', '--add', '--remove', '--replace', '-z', '--stdin'];
    await git(root, update, { env, input: modified.stdout });
    // A partial clone need not have the files that it has not checked out.
    const tree = await gitLine(root, ['write-tree', '--missing-ok'], { env });
    // Empty before the first commit.
    const [, commit = null, committedTree] = head.split(/\s/);
    return {
      tree,
      commit: tree === committedTree ? commit : null,
      untracked: pathsIn(others),
    };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** As in 2024-03. Null if there is no such commit. */
export async function commitMonth(dir: string, ref: string): Promise<string | null> {
  const { stdout } = await git(dir, ['rev-list', '-1', '--format=%cI', checkedRef(ref), '--'], { accept: [0, 128] });
  return /^\d{4}-\d\d/m.exec(stdout.toString())?.[0] ?? null;
}

/**
 * The messages of the last hundred commits from `base` to HEAD, oldest first. Merges and empty commits are left out,
 * so that neither changes a request that the journal has answered.
 */
export async function commitMessages(root: string, base: string): Promise<string[]> {
  const commits = ['--no-merges', '--full-history', '--topo-order', '--max-count=100', `${checkedRef(base)}..HEAD`];
  const args = ['rev-list', '--encoding=UTF-8', '--format=%x00%B%x00', ...commits, '--', '.'];
  const { stdout } = await git(root, args, { maxBytes: 1_000_000 });
  return [...stdout.toString().matchAll(/\0([^\0]*)\0/g)].map(([, message = '']) => message).reverse();
}
