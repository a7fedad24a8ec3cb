import { previewChange } from '../../app/review-change.js';
import { InputError } from '../../domain/errors.js';
import type { Preview } from '../../domain/preview.js';
import type { Settings } from '../../settings/settings.js';
import { aliasOf, jobOf, materialBetween, type Case } from '../case.js';
import { logOf, mainline, type Commit, type History } from './history.js';

export interface BacktestCase extends Case {
  commit: Commit;
  base: string;
  /** Null when the change cannot be read. It stays a case, so that it shows as not reviewed. */
  preview: Preview | null;
}

export interface Selection {
  /** Newest first. */
  cases: readonly BacktestCase[];
  left_out: { root_commits: number; nothing_to_review: number };
}

const ID_LENGTH = 12;

/** The last `count` first-parent changes that hold something to review. */
export async function selectChanges(history: History, count: number, settings: Settings): Promise<Selection> {
  const cases: BacktestCase[] = [];
  const left_out = { root_commits: 0, nothing_to_review: 0 };
  for await (const commit of mainline(history)) {
    const [base] = commit.parents;
    const subject = base === undefined ? null : await reviewableCase(history, commit, base, settings);
    if (subject) cases.push(subject);
    else left_out[base === undefined ? 'root_commits' : 'nothing_to_review'] += 1;
    if (cases.length === count) break;
  }
  if (cases.length > 0) return { cases, left_out };
  throw new InputError('The history has no change to review. In a shallow clone, run git fetch --unshallow.');
}

/** The change itself and, for a merge, the commits that it brought in. */
export async function commitsOf({ gitDir }: History, { base, commit }: BacktestCase): Promise<Set<string>> {
  return new Set((await logOf(gitDir, [commit.sha, `^${base}`])).map(({ sha }) => sha));
}

/** Turns a change that is too large or malformed into null. */
export function unreadable(error: unknown): null {
  if (error instanceof InputError) return null;
  throw error;
}

async function reviewableCase(
  { gitDir }: History,
  commit: Commit,
  base: string,
  settings: Settings,
): Promise<BacktestCase | null> {
  const open = () => materialBetween(gitDir, base, commit.sha, settings.guardrails.limits);
  const preview = await open()
    .then((material) => previewChange(jobOf(material, settings)))
    .catch(unreadable);
  if (preview?.files.every(({ status }) => status === 'skipped')) return null;
  return { id: commit.sha.slice(0, ID_LENGTH), alias: aliasOf([base, commit.sha]), open, commit, base, preview };
}
