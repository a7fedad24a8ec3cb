import { existsSync } from 'node:fs';
import path from 'node:path';
import type { ReviewJob } from '../app/review-change.js';
import type { Sides } from '../app/test-runner.js';
import { readGitDiff } from '../diff/read-diff.js';
import { InputError } from '../domain/errors.js';
import type { Limits } from '../domain/guardrails.js';
import { counted } from '../domain/text.js';
import { few, shortSha } from '../render/figures.js';
import type { Source } from '../review/ports/source.js';
import type { LoadedSettings, SettingsRequest } from '../settings/load.js';
import { gitFolder } from '../sources/git-objects.js';
import { gitLine } from '../sources/git-process.js';
import {
  commitMessages,
  commitMonth,
  currentBranch,
  defaultBranch,
  emptyTree,
  firstParent,
  gitDiff,
  mergeBase,
  repositoryRoot,
  resolveCommit,
} from '../sources/git-repository.js';
import { gitSource } from '../sources/git.js';
import { snapshotIndex, snapshotWorkTree } from '../sources/work-tree.js';
import type { Io } from './io.js';

export interface LocalChange extends Pick<ReviewJob, 'change' | 'description' | 'base' | 'head' | 'warnings' | 'pull'> {
  /** The folder that the change's paths start from, if one is known. */
  root: string | null;
  /** Given when the checkout at `root` holds both. */
  sides?: Sides;
  /** Tells an agent where the files after the change are. */
  treeNote: string | null;
  /** Says what was compared, where the command line does not. */
  compared?: string | undefined;
  /** The same for a change and its later states, which share a memory. A finding that leaves it counts as fixed. */
  identity: (string | null)[];
  /** The files after the change are those of the work tree, which `fix` can edit. */
  isWorkTree?: boolean;
}

/** What is to be reviewed. It is read in two steps, since the settings hold the limits on a change. */
export interface Subject {
  readSettings(subject?: Pick<SettingsRequest, 'change' | 'head' | 'unguided'>): Promise<LoadedSettings>;
  read(limits: Limits): Promise<LocalChange>;
}

/** What a change is compared with. Its tip supplies the settings. */
export interface Base {
  ref: string;
  /** The top of the checkout. */
  root: string;
  tip: string;
  /** There is no commit before the change, so `tip` is an empty tree. */
  unborn: boolean;
  /** The files at `tip`. */
  source: Source;
}

interface Opened {
  base: Base;
  read: (limits: Limits) => Promise<LocalChange>;
}

export const LARGEST_POLICY_FILE = 2_000_000;

const NAMES_SHOWN = 5;
const UNSHALLOW = 'In a shallow clone, run git fetch --unshallow.';

/** The top of the checkout round `folder`. Found without git, which reviewing a bare diff does not need. */
export function checkoutRound(folder: string): string | null {
  if (existsSync(path.join(folder, '.git'))) return folder;
  const parent = path.dirname(folder);
  return parent === folder ? null : checkoutRound(parent);
}

async function rootFor(what: string, cwd: string): Promise<string> {
  const root = await repositoryRoot(cwd);
  if (root !== null) return root;
  throw new InputError(
    `${what} needs a git checkout, and ${cwd} is in none. Give a diff file or a pull request's URL instead.`,
  );
}

export async function locateBase(ref: string, cwd: string): Promise<Base> {
  return baseAt(await rootFor('--base', cwd), ref);
}

async function baseAt(root: string, ref: string): Promise<Base> {
  const tip = ref === 'HEAD' ? await resolveCommit(root, ref) : await commitAt(root, ref);
  return baseOf(root, ref, tip);
}

async function baseOf(root: string, ref: string, commit: string | null): Promise<Base> {
  const tip = commit ?? (await emptyTree(root));
  return { ref, root, tip, unborn: commit === null, source: gitSource(root, tip, LARGEST_POLICY_FILE) };
}

async function commitAt(root: string, ref: string): Promise<string> {
  const sha = await resolveCommit(root, ref);
  if (sha !== null) return sha;
  if (ref === 'HEAD') throw new InputError('This branch has no commit yet. Run lazycoder alone to review its files.');
  throw new InputError(`"${ref}" is not a commit of this clone. Check the name, or fetch it first.`);
}

/** What a pull request against `ref`, or the default branch, would show if the work tree were committed now. */
export async function openBranch(
  ref: string | undefined,
  withUntracked: boolean,
  ownFiles: readonly string[],
  { cwd }: Io,
): Promise<Opened> {
  const base =
    ref === undefined ? await defaultBase(await rootFor('Reviewing a branch', cwd)) : await locateBase(ref, cwd);
  const { root } = base;

  async function read(limits: Limits): Promise<LocalChange> {
    const [from, { tree, commit, added, untracked }, branch] = await Promise.all([
      forkPoint(base),
      snapshotWorkTree(root, withUntracked ? { limits, except: ownFiles } : null),
      currentBranch(root),
    ]);
    const sides = await between(base, from, { tree, commit, last: base.unborn ? null : 'HEAD' }, limits);
    const remedy = withUntracked
      ? 'Each is a repository of its own.'
      : 'Use git add to include one, or --untracked for all.';
    const hint =
      ref === undefined ? 'To review the last commit, give --commit HEAD.' : 'Is that the branch that this one left?';
    const extras =
      added.length > 0
        ? ` with uncommitted edits and ${counted(added.length, 'untracked file')}`
        : ' with uncommitted edits';
    const against = base.unborn ? 'nothing, since there is no commit yet' : `${base.ref} at ${shortSha(from)}`;
    const nothing = base.unborn
      ? 'There is no file to review yet.'
      : `Nothing has changed since "${base.ref}". ${hint}`;
    return {
      ...sides,
      warnings: [
        ...(untracked.length > 0
          ? [`Not reviewed: ${counted(untracked.length, 'untracked file')} (${few(untracked, NAMES_SHOWN)}). ${remedy}`]
          : []),
        ...(sides.change.files.length === 0 ? [nothing] : []),
      ],
      treeNote: `The files after the change are in ${root}.`,
      compared:
        ref === undefined
          ? `Comparing ${branch ?? 'the detached HEAD'}${commit ? '' : extras} against ${against}.`
          : undefined,
      identity: [root, branch, withUntracked ? 'work tree' : 'tracked files', base.ref],
      isWorkTree: true,
    };
  }
  return { base, read };
}

async function defaultBase(root: string): Promise<Base> {
  const [head, branch] = await Promise.all([baseAt(root, 'HEAD'), defaultBranch(root)]);
  if (head.unborn) return head;
  if (branch !== null) return { ...(await baseAt(root, branch)), ref: branch.replace(/^refs\/\w+\//, '') };
  throw new InputError(
    'Cannot tell which branch is the default one. Name it with --base. If the clone has a remote, git remote set-head origin --auto settles it for good.',
  );
}

/** During a merge the work tree holds both parents' commits, so both count as the branch's. */
async function forkPoint({ ref, root, tip, unborn }: Base): Promise<string> {
  if (unborn) return tip;
  const heads = (await isMerging(root)) ? ['HEAD', 'MERGE_HEAD'] : ['HEAD'];
  const found = await gitLine(root, ['merge-base', tip, ...heads], { accept: [0, 1, 128] });
  if (found === '') throw new InputError(`HEAD and "${ref}" have no common ancestor here. ${UNSHALLOW}`);
  return found;
}

async function isMerging(root: string): Promise<boolean> {
  return existsSync(path.join(await gitFolder(root), 'MERGE_HEAD'));
}

/** What `git commit` would record. */
export async function openStaged({ cwd, env }: Io): Promise<Opened> {
  const base = await baseAt(await rootFor('--staged', cwd), 'HEAD');
  const { root, tip } = base;

  async function read(limits: Limits): Promise<LocalChange> {
    // For `git commit -a` and `git commit FILE`, git names another index to its hooks.
    const index = env.GIT_INDEX_FILE ? path.resolve(root, env.GIT_INDEX_FILE) : null;
    const [tree, branch] = await Promise.all([snapshotIndex(root, index), currentBranch(root)]);
    const sides = await between(base, tip, { tree, commit: null, last: null }, limits);
    return {
      ...sides,
      warnings: [
        ...(sides.change.files.length === 0 ? ['Nothing is staged. Use git add, or leave out --staged.'] : []),
        ...((await isMerging(root)) ? ['A merge is in progress, so the change includes all that it brings in.'] : []),
      ],
      treeNote: treeInGit(root, tree),
      identity: [root, branch, 'index', tip],
    };
  }
  return { base, read };
}

/** One commit against its first parent, or what the commits of `A..B` change together. */
export async function openCommits(revision: string, { cwd }: Io): Promise<Opened> {
  const root = await rootFor('--commit', cwd);
  const [, start, end = revision] = /^(.*?)\.{2,3}(.*)$/s.exec(revision) ?? [];
  const head = await commitAt(root, end === '' && start !== undefined ? 'HEAD' : end);
  const base = start === undefined ? await parentOf(root, head) : await baseAt(root, start || 'HEAD');
  const from = start === undefined ? base.tip : await mergeBase(root, base.tip, head);
  if (from === null) throw new InputError(`The ends of "${revision}" have no common ancestor here. ${UNSHALLOW}`);

  const read = async (limits: Limits): Promise<LocalChange> => {
    const sides = await between(base, from, { tree: head, commit: head, last: head }, limits);
    return {
      ...sides,
      warnings: from === head ? [`"${revision}" holds no commit. The older end of a range comes first.`] : [],
      treeNote: treeInGit(root, head),
      compared: `Comparing ${shortSha(head)} against ${sides.base.sha ? shortSha(sides.base.sha) : 'nothing, since it is the first commit'}.`,
      identity: [root, await currentBranch(root), revision, from],
    };
  };
  return { base, read };
}

async function parentOf(root: string, commit: string): Promise<Base> {
  const parent = await firstParent(root, commit);
  if (parent === null || (await resolveCommit(root, parent)) !== null) return baseOf(root, parent ?? commit, parent);
  throw new InputError(`This shallow clone lacks the parent of ${shortSha(commit)}. Run git fetch --deepen=1.`);
}

/** For a tree that is not the one in the work tree. */
export function treeInGit(root: string, id: string): string {
  return `The files after the change are the tree ${id} of the git repository in ${root}, whose work tree may differ. There, \`git show ${id}:PATH\` reads a file and \`git grep TEXT ${id}\` searches.`;
}

/** `last` is the newest commit of the change, if it has any. */
async function between(
  { root, unborn, tip, source }: Base,
  from: string,
  { tree, commit, last }: { tree: string; commit: string | null; last: string | null },
  limits: Limits,
) {
  const [diff, month, commits] = await Promise.all([
    gitDiff(root, from, tree, limits.diff_bytes),
    commitMonth(root, last ?? 'HEAD'),
    last === null ? [] : commitMessages(root, from, last),
  ]);
  return {
    change: readGitDiff(diff, limits),
    description: { title: '', body: '', commits },
    base: {
      source: from === tip ? source : gitSource(root, from, limits.source_file_bytes),
      sha: unborn ? null : from,
    },
    head: { source: gitSource(root, tree, limits.source_file_bytes), sha: commit, month },
    root,
    sides: { base: from, head: tree },
  };
}
