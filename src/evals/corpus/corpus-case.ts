import { existsSync } from 'node:fs';
import path from 'node:path';
import { InputError } from '../../domain/errors.js';
import type { Limits } from '../../domain/guardrails.js';
import { git } from '../../sources/git-process.js';
import { resolveCommit } from '../../sources/git-repository.js';
import { buildOnce } from '../build-once.js';
import { aliasOf, materialBetween, type Case, type Material } from '../case.js';
import type { Defect, Row } from './rows.js';

export interface CorpusCase extends Case {
  defects: readonly Defect[];
}

interface CorpusAccess {
  /** Holds a clone of each repository as `owner/name`. When it is set, nothing is fetched. */
  clones: string | null;
  /** A URL or folder under which each repository lies as `owner/name`. */
  remote: string;
  work: string;
  /** The reviewer gets the diff alone. */
  bare: boolean;
  limits: Limits;
}

export function corpusCase(row: Row, access: CorpusAccess): CorpusCase {
  const alias = aliasOf([row.repo, row.base, row.head]);
  const open = async () => {
    const repository = access.clones === null ? await fetched(row, alias, access) : cloneOf(row, access.clones);
    return materialOf(row, repository, access);
  };
  return { id: row.id, alias, defects: row.defects, open };
}

function cloneOf({ repo }: Row, clones: string): string {
  const folder = path.join(clones, repo);
  const clone = [folder, `${folder}.git`].find((candidate) => existsSync(candidate));
  if (clone === undefined) throw new InputError(`There is no clone of ${repo}. Clone it into ${folder}.`);
  return clone;
}

/** Each change has a repository of its own two commits: parallel fetches cannot collide, and it holds no later fix. */
async function fetched({ repo, base, head }: Row, alias: string, { remote, work }: CorpusAccess): Promise<string> {
  const repository = path.join(work, 'commits', alias);
  await buildOnce(repository, async (draft) => {
    await git(draft, ['init', '--quiet', '--bare']);
    const refs = [`${base}:refs/heads/base`, `${head}:refs/heads/head`];
    await git(draft, ['fetch', '--quiet', '--no-tags', '--depth=1', '--', `${remote}/${repo}`, ...refs]);
  });
  return repository;
}

async function materialOf(
  { base, head, title, body = '' }: Row,
  repository: string,
  { bare, limits }: CorpusAccess,
): Promise<Material> {
  for (const sha of [base, head]) {
    if (!(await resolveCommit(repository, sha)))
      throw new InputError(`${repository} lacks the commit ${sha}. Fetch it.`);
  }
  const material = await materialBetween(repository, base, head, limits);
  if (material.change.files.length === 0) throw new InputError(`${base} and ${head} do not differ. Correct the row.`);
  const description = title === undefined ? null : { title, body };
  return { ...material, description, ...(bare && { base: null, head: null }) };
}
