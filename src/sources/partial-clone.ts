import { gitFolder, gitWithoutAttributes } from './git-objects.js';
import { checkedRef, git } from './git-process.js';
import { emptyTree } from './git-repository.js';

/**
 * A blobless or sparse clone lacks objects, and git fetches each by itself when a command meets it, or dies if it
 * cannot. A search of a thousand files would be a thousand fetches.
 */
export async function isPartialClone(repoDir: string): Promise<boolean> {
  const settings = String.raw`^(extensions\.partialclone|remote\..*\.promisor)$`;
  return (await git(repoDir, ['config', '--get-regexp', settings], { accept: [0, 1] })).status === 0;
}

/** The ids of the objects of a commit or tree, by whether the clone has them. Nothing is fetched. */
export async function objectsOf(repoDir: string, ref: string): Promise<Record<'present' | 'missing', Set<string>>> {
  const args = ['rev-list', '--objects', '--no-object-names', '--no-walk', '--missing=print', checkedRef(ref), '--'];
  const lines = (await git(repoDir, args)).stdout.toString().split('\n');
  return {
    present: new Set(lines.filter((line) => /^\w/.test(line))),
    missing: new Set(lines.flatMap((line) => (line.startsWith('?') ? line.slice(1) : []))),
  };
}

/** Gets every file of a commit in one fetch. Git does that before a diff, and knows which remote to ask. */
export async function fetchAllFiles(repoDir: string, sha: string): Promise<void> {
  if (!(await isPartialClone(repoDir))) return;
  const args = ['diff-tree', '-r', '--shortstat', await emptyTree(repoDir), checkedRef(sha), '--'];
  await gitWithoutAttributes(await gitFolder(repoDir), args, {});
}
