import { existsSync } from 'node:fs';
import { cp, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gitFolder } from './git-objects.js';
import { git, gitLine, pathsIn } from './git-process.js';

export interface WorkTree {
  /** The id of a tree that holds the tracked files as they are now. */
  tree: string;
  /** HEAD, if nothing tracked differs from it. */
  commit: string | null;
  /** Files that git neither tracks nor ignores. They are not in the tree. */
  untracked: string[];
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
    const tree = await gitLine(root, ['write-tree'], { env });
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
