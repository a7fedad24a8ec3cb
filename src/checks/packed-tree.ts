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

const TAR_BLOCK = 512;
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

/** The tree with these texts added, or in place of its own. They come first, and unpacking skips a file that exists. */
export function withFiles(tree: PackedTree, files: ReadonlyMap<string, string>): PackedTree {
  // An entry of type L holds the name of the next, at any length.
  const entries = [...files].flatMap(([path, text]) => [tarEntry('L', `${path}\0`), tarEntry('0', text)]);
  return { ...tree, archive: Buffer.concat([...entries, tree.archive]) };
}

/** In GNU's format. The file is executable, since the one that it replaces may have been. */
function tarEntry(type: 'L' | '0', text: string): Buffer {
  const size = Buffer.byteLength(text);
  const entry = Buffer.alloc(TAR_BLOCK * (1 + Math.ceil(size / TAR_BLOCK)));
  const octal = (value: number, digits: number) => `${value.toString(8).padStart(digits, '0')}\0`;
  const [mode, owner, time] = [octal(0o755, 7), octal(0, 7), octal(Math.floor(Date.now() / 1000), 11)];
  entry.write('file');
  entry.write([mode, owner, owner, octal(size, 11), time, ' '.repeat(8), type].join(''), 100);
  entry.write('ustar  ', 257);
  const checksum = entry.subarray(0, TAR_BLOCK).reduce((sum, byte) => sum + byte);
  entry.write(octal(checksum, 6), 148);
  entry.write(text, TAR_BLOCK);
  return entry;
}

function isRealFolder(path: string): boolean {
  return Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory()) && realpathSync(path) === path;
}
