import { existsSync } from 'node:fs';
import path from 'node:path';
import { readGitDiff } from '../diff/read-diff.js';
import { InputError } from '../domain/errors.js';
import type { Limits } from '../domain/guardrails.js';
import { counted } from '../domain/text.js';
import {
  emptyTree,
  gitDiff,
  mergeBase,
  repositoryRoot,
  resolveCommit,
  snapshotWorkTree,
} from '../sources/git-repository.js';
import { gitSource } from '../sources/git.js';
import type { Subject } from './subject.js';

const NAMES_SHOWN = 5;

/** What `--base` names. */
export interface Base {
  ref: string;
  /** The top of the checkout. */
  root: string;
  tip: string;
  /** There is no commit yet, so `tip` is an empty tree. */
  unborn: boolean;
}

/** The top of the checkout round `folder`. Found without git, which reviewing a bare diff does not need. */
export function checkoutRound(folder: string): string | null {
  if (existsSync(path.join(folder, '.git'))) return folder;
  const parent = path.dirname(folder);
  return parent === folder ? null : checkoutRound(parent);
}

export async function locateBase(ref: string, cwd: string): Promise<Base> {
  const root = await repositoryRoot(cwd);
  if (root === null)
    throw new InputError(`--base needs a git checkout, and ${cwd} is in none. Give a diff file instead.`);
  const tip = await resolveCommit(root, ref);
  if (tip === null && ref === 'HEAD') return { ref, root, tip: await emptyTree(root), unborn: true };
  if (tip === null) throw new InputError(`"${ref}" is not a commit of this clone. Check the name, or fetch it first.`);
  return { ref, root, tip, unborn: false };
}

/** What a pull request against `ref` would show if the edits to tracked files were committed now. */
export async function readCheckout({ ref, root, tip, unborn }: Base, limits: Limits): Promise<Subject> {
  const base = unborn ? tip : await mergeBase(root, tip, 'HEAD');
  if (base === null) {
    throw new InputError(
      `HEAD and "${ref}" have no common ancestor here. In a shallow clone, run git fetch --unshallow.`,
    );
  }

  const { tree, commit, untracked } = await snapshotWorkTree(root);
  const warnings = untracked.length === 0 ? [] : [untrackedWarning(untracked)];
  const diff = await gitDiff(root, base, tree, limits.diff_bytes);
  if (diff.length === 0) warnings.push(`Nothing has changed since "${ref}". Is that the branch that this one left?`);
  return {
    change: readGitDiff(diff, limits),
    base: { source: gitSource(root, base, limits.source_file_bytes), sha: unborn ? null : base },
    head: { source: gitSource(root, tree, limits.source_file_bytes), sha: commit },
    warnings,
    root,
  };
}

function untrackedWarning(paths: readonly string[]): string {
  const names = `${paths.slice(0, NAMES_SHOWN).join(', ')}${paths.length > NAMES_SHOWN ? ', …' : ''}`;
  return `Not reviewed: ${counted(paths.length, 'untracked file')} (${names}). Use git add to include one.`;
}
