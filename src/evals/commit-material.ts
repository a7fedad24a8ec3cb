import { readGitDiff } from '../diff/read-diff.js';
import type { Change } from '../domain/change.js';
import type { Limits } from '../domain/guardrails.js';
import { gitDiff } from '../sources/git-repository.js';
import { gitSource } from '../sources/git.js';
import type { Material } from './case.js';

/** Two commits with the same tree give a change with no files. */
export async function changeBetween(repository: string, base: string, head: string, limits: Limits): Promise<Change> {
  return readGitDiff(await gitDiff(repository, base, head, limits.diff_bytes), limits);
}

/** The change and its two trees. It has no description, since a commit's message would tell which change it is. */
export async function materialBetween(
  repository: string,
  base: string,
  head: string,
  limits: Limits,
): Promise<Material> {
  const snapshot = (sha: string) => ({ sha, source: gitSource(repository, sha, limits.source_file_bytes) });
  const change = await changeBetween(repository, base, head, limits);
  return { change, description: null, base: snapshot(base), head: snapshot(head) };
}
