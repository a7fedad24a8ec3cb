import type { ReviewJob } from '../app/review-change.js';
import { readGitDiff } from '../diff/read-diff.js';
import type { Change } from '../domain/change.js';
import { InputError } from '../domain/errors.js';
import type { Limits } from '../domain/guardrails.js';
import { sha256 } from '../domain/hash.js';
import type { Settings } from '../settings/settings.js';
import { commitMonth, gitDiff } from '../sources/git-repository.js';
import { gitSource } from '../sources/git.js';

/** All that a reviewer is given. */
export type Material = Pick<ReviewJob, 'change' | 'description' | 'base' | 'head'>;

/** A change to be reviewed and scored. */
export interface Case {
  /** May give the answer away, so no reviewer sees it. */
  id: string;
  /** Stands in for the id wherever a reviewer may look. */
  alias: string;
  /** Throws `InputError` when the change cannot be had or read. */
  open(): Promise<Material>;
}

export function aliasOf(identity: unknown): string {
  return sha256(JSON.stringify(identity)).slice(0, 12);
}

export function jobOf(material: Material, settings: Settings, credentials: string[] = []): Omit<ReviewJob, 'model'> {
  return { ...material, settings, credentials, warnings: [] };
}

/** The cases that `names` lists by id or alias; all of them when there is no list. */
export function selectCases<C extends Case>(cases: readonly C[], names: readonly string[] | undefined): readonly C[] {
  if (!names) return cases;
  const known = new Set(cases.flatMap(({ id, alias }) => [id, alias]));
  const unknown = names.filter((name) => !known.has(name));
  if (unknown.length > 0) {
    throw new InputError(`--only names no selected case: ${unknown.join(', ')}. Give the id or the alias of a case.`);
  }
  return cases.filter(({ id, alias }) => names.includes(id) || names.includes(alias));
}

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
  return {
    change,
    description: null,
    base: snapshot(base),
    head: { ...snapshot(head), month: await commitMonth(repository, head) },
  };
}
