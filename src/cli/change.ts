import { createReadStream, existsSync, statSync } from 'node:fs';
import path from 'node:path';
import type { ReviewJob } from '../app/review-change.js';
import { readGitDiff, readPastedDiff } from '../diff/read-diff.js';
import type { Change } from '../domain/change.js';
import { InputError, messageOf } from '../domain/errors.js';
import type { Limits } from '../domain/guardrails.js';
import { counted } from '../domain/text.js';
import type { Source } from '../review/ports/source.js';
import { folderSource } from '../sources/folder.js';
import {
  commitMessages,
  commitMonth,
  emptyTree,
  gitDiff,
  mergeBase,
  repositoryRoot,
  resolveCommit,
  snapshotWorkTree,
} from '../sources/git-repository.js';
import { gitSource } from '../sources/git.js';
import type { Io } from './io.js';

/** What is to be reviewed. `root` is the folder that holds the files after the change, if one is known. */
export type LocalChange = Pick<ReviewJob, 'change' | 'description' | 'base' | 'head' | 'warnings'> & {
  root: string | null;
};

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

export async function readLocalChange(
  file: string | undefined,
  { base, tree }: { base: Base | null; tree: string | undefined },
  limits: Limits,
  io: Io,
): Promise<LocalChange> {
  if (base) return readCheckout(base, limits);
  if (file === undefined) {
    throw new InputError('Name a change: a diff file, - for standard input, or --base REF. See lazycoder --help.');
  }

  const root = tree === undefined ? null : path.resolve(io.cwd, tree);
  if (root !== null && !statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${root} is not a folder. Give --tree the folder that holds the files after the change.`);
  }
  const { change, warnings } = readPastedDiff(await readBytes(file, limits.diff_bytes, io), limits);
  const source = root === null ? null : folderSource(root, limits.source_file_bytes);
  const head = source && { source, sha: null, partial: await isPartial(source, change) };
  return { change, description: null, base: null, head, warnings, root };
}

/** A folder that lacks a changed file is not the whole repository, and nor is one that holds nothing else. */
async function isPartial(folder: Source, { files }: Change): Promise<boolean> {
  const held = new Set((await folder.list('')).entries);
  const changed = files.filter(({ status, content }) => status !== 'deleted' && content === 'text');
  return held.size <= changed.length || changed.some(({ path }) => !held.has(path));
}

/** Requests are predictable, so a change could bring the answers to its own review. */
export function refuseJournalIn(change: Change, journal: string, root: string): void {
  if (change.files.some((file) => path.resolve(root, file.path).startsWith(journal + path.sep))) {
    throw new InputError(
      `The change has files in ${journal}, so answers found there cannot be trusted. Name a new folder.`,
    );
  }
}

/** Stops just past `limit`, which is enough for the diff reader to refuse. */
async function readBytes(file: string, limit: number, io: Io): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const stream: AsyncIterable<Buffer> = file === '-' ? io.stdin : createReadStream(path.resolve(io.cwd, file));
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) break;
    }
  } catch (cause) {
    throw new InputError(
      `Cannot read ${file} (${messageOf(cause)}). Name a diff file or a command; see lazycoder --help.`,
      { cause },
    );
  }
  return Buffer.concat(chunks);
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
async function readCheckout({ ref, root, tip, unborn }: Base, limits: Limits): Promise<LocalChange> {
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
    description: unborn ? null : { title: '', body: '', commits: await commitMessages(root, base) },
    base: { source: gitSource(root, base, limits.source_file_bytes), sha: unborn ? null : base },
    head: {
      source: gitSource(root, tree, limits.source_file_bytes),
      sha: commit,
      month: await commitMonth(root, 'HEAD'),
    },
    warnings,
    root,
  };
}

function untrackedWarning(paths: readonly string[]): string {
  const names = `${paths.slice(0, NAMES_SHOWN).join(', ')}${paths.length > NAMES_SHOWN ? ', …' : ''}`;
  return `Not reviewed: ${counted(paths.length, 'untracked file')} (${names}). Use git add to include one.`;
}
