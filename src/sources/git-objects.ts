import { join } from 'node:path';
import { checkedRef, git, gitLine, type GitOptions, type GitResult } from './git-process.js';
import { treePath } from './guard.js';

export interface TreeEntry {
  kind: 'file' | 'executable' | 'link' | 'submodule';
  id: string;
}

const KINDS: Record<string, TreeEntry['kind']> = { '100755': 'executable', '120000': 'link', '160000': 'submodule' };

/** Every entry of a commit or tree that the guard admits, by path. */
export async function readTree(repoDir: string, sha: string): Promise<Map<string, TreeEntry>> {
  const { stdout } = await git(repoDir, ['ls-tree', '-r', '-z', '--full-tree', checkedRef(sha)]);
  const entries = new Map<string, TreeEntry>();
  for (const [, mode = '', id = '', path = ''] of stdout.toString().matchAll(/(\d+) \w+ (\w+)\t([^\0]+)\0/g)) {
    if (treePath(path) === path) entries.set(path, { kind: KINDS[mode] ?? 'file', id });
  }
  return entries;
}

export function gitFolder(repoDir: string): Promise<string> {
  return gitLine(repoDir, ['rev-parse', '--absolute-git-dir']);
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
