import { realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../domain/errors.js';
import { gitFolder, gitWithoutAttributes, readTree } from '../sources/git-objects.js';
import { git } from '../sources/git-process.js';
import { fetchAllFiles } from '../sources/partial-clone.js';

/** A commit, ready for the sandbox. It is unpacked only in there, so its links cannot lead this process anywhere. */
export interface PackedTree {
  /** In tar format. */
  archive: Uint8Array;
  /** Folders of the checkout to show read-only, relative to its root. */
  dependencies: string[];
}

/** Two blocks of zeros end an archive. */
export const EMPTY_TREE: PackedTree = { archive: new Uint8Array(1024), dependencies: [] };

const LARGEST_MEGABYTES = 1024;
const DEPENDENCY_FOLDER = /(?:^|\/)(?:node_modules|bower_components|\.?venv|vendor|\.yarn\/(?:cache|unplugged))\/$/;
const INSIDE_VENDOR = /(?:^|\/)vendor\/bundle\/$/;

/** The git-ignored folders that package managers fill. No other ignored file is shown to a check, and no link. */
export async function installedDependencies(root: string): Promise<string[]> {
  const { stdout } = await git(root, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const folders = stdout
    .toString()
    .split('\0')
    .filter((entry) => DEPENDENCY_FOLDER.test(entry) || INSIDE_VENDOR.test(entry));
  return folders
    .filter((folder) => !folders.some((outer) => outer !== folder && folder.startsWith(outer)))
    .map((folder) => folder.slice(0, -1))
    .filter((folder) => isRealFolder(join(root, folder)));
}

/** Without attributes, since `export-ignore` would let a change hide its tests from the checks. */
export async function packTree(root: string, sha: string, installed: readonly string[]): Promise<PackedTree> {
  await fetchAllFiles(root, sha);
  const args = ['-c', 'core.autocrlf=false', 'archive', '--format=tar', '--worktree-attributes', sha];
  const { stdout, status } = await gitWithoutAttributes(await gitFolder(root), args, {
    maxBytes: LARGEST_MEGABYTES * 2 ** 20,
  });
  if (status === null) {
    throw new InputError(
      `The files of ${sha.slice(0, 7)} exceed ${LARGEST_MEGABYTES} MB, too much to copy for a check. Run the tools yourself and give their SARIF to the review.`,
    );
  }
  // Where the commit has files of its own, they win.
  const paths = [...(await readTree(root, sha)).keys()].map((path) => `${path}/`);
  const isFree = (folder: string) => !paths.some((path) => path.startsWith(folder) || folder.startsWith(path));
  return { archive: stdout, dependencies: installed.filter((folder) => isFree(`${folder}/`)) };
}

function isRealFolder(path: string): boolean {
  return Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory()) && realpathSync(path) === path;
}
