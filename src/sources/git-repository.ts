import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError } from '../domain/errors.js';
import { counted } from '../domain/text.js';
import { gitFolder, gitWithoutAttributes } from './git-objects.js';
import { checkedRef, git, gitLine, NoRepositoryError, pathsIn } from './git-process.js';

/** `diff-tree` ignores the settings that restyle `git diff`. The options overrule the few that it does read. */
const DIFF = [
  ...['diff-tree', '-r', '--patch', '--full-index', '--find-renames', '-l5000', '--indent-heuristic'],
  ...['--no-ext-diff', '--no-textconv', '--no-color', '--ignore-submodules=none'],
];

const USUAL_BRANCHES = ['main', 'master', 'trunk', 'develop'];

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

/** Orders remotes by how likely a change is to be merged there: a fork's `upstream`, then `origin`. */
export function byRemote(a: string, b: string): number {
  const rank = (name: string) => ['origin', 'upstream'].indexOf(name);
  return rank(b) - rank(a);
}

/** A remote's own default, or else a branch with a usual name, or else the only branch. Null if there is none. */
export async function defaultBranch(root: string): Promise<string | null> {
  const patterns = ['refs/heads', ...['HEAD', ...USUAL_BRANCHES].map((name) => `refs/remotes/*/${name}`)];
  const listed = await gitLine(root, ['for-each-ref', '--format=%(refname) %(symref)', ...patterns]);
  const targets = new Map(listed.split('\n').map((line) => line.split(' ') as [string, string]));
  const under = (folder: string) => [...targets.keys()].filter((ref) => ref.startsWith(folder));
  const remotes = under('refs/remotes/').map((ref) => ref.split('/')[2] ?? '');
  const candidates = [
    ...remotes
      .sort(byRemote)
      .flatMap((remote) => ['HEAD', ...USUAL_BRANCHES].map((name) => `refs/remotes/${remote}/${name}`)),
    ...USUAL_BRANCHES.map((name) => `refs/heads/${name}`),
    ...(under('refs/heads/').length === 1 ? under('refs/heads/') : []),
  ];
  const found = candidates.find((ref) => targets.has(ref));
  return found === undefined ? null : targets.get(found) || found;
}

/** Null on a detached head. */
export async function currentBranch(root: string): Promise<string | null> {
  return (await gitLine(root, ['symbolic-ref', '--quiet', '--short', 'HEAD'], { accept: [0, 1] })) || null;
}

/** As the commit itself names it, even if a shallow clone lacks it. Null for a root commit. */
export async function firstParent(root: string, sha: string): Promise<string | null> {
  const commit = await gitLine(root, ['cat-file', 'commit', checkedRef(sha)]);
  return /^tree \w+\nparent (\w+)/.exec(commit)?.[1] ?? null;
}

/** As in 2024-03. Null if there is no such commit. */
export async function commitMonth(dir: string, ref: string): Promise<string | null> {
  const { stdout } = await git(dir, ['rev-list', '-1', '--format=%cI', checkedRef(ref), '--'], { accept: [0, 128] });
  return /^\d{4}-\d\d/m.exec(stdout.toString())?.[0] ?? null;
}

/**
 * The messages of the last hundred commits from `base` to `head`, oldest first. Merges and empty commits are left out,
 * so that neither changes a request that the journal has answered.
 */
export async function commitMessages(root: string, base: string, head: string): Promise<string[]> {
  const commits = ['--no-merges', '--full-history', '--topo-order', '--max-count=100', `${checkedRef(base)}..${head}`];
  const args = ['rev-list', '--encoding=UTF-8', '--format=%x00%B%x00', ...commits, '--', '.'];
  const { stdout } = await git(root, args, { maxBytes: 1_000_000 });
  return [...stdout.toString().matchAll(/\0([^\0]*)\0/g)].map(([, message = '']) => message).reverse();
}
