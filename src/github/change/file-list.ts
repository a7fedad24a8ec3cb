import { z } from 'zod';
import { readHunks } from '../../diff/hunks.js';
import { countChanges, type Change, type FileChange } from '../../domain/change.js';
import type { Limits } from '../../domain/guardrails.js';
import { sha256 } from '../../domain/hash.js';
import { counted } from '../../domain/text.js';
import { LINK_MODE, SUBMODULE_MODE, type RemoteCommit, type RemoteFile } from '../../sources/github.js';
import type { GitHub } from '../api/client.js';
import type { PullRequest } from '../api/pull-request.js';
import { ask } from '../api/request.js';
import { refuseLargeDiff } from './size-limits.js';

const MAX_LISTED_FILES = 3000;

const entrySchema = z.object({
  filename: z.string().min(1),
  previous_filename: z.string().optional(),
  status: z.enum(['added', 'removed', 'modified', 'renamed', 'copied', 'changed', 'unchanged']),
  additions: z.int(),
  deletions: z.int(),
  patch: z.string().optional(),
});
type Entry = z.infer<typeof entrySchema>;

const STATUSES: Record<Entry['status'], FileChange['status']> = {
  added: 'added',
  removed: 'deleted',
  modified: 'modified',
  renamed: 'renamed',
  copied: 'copied',
  changed: 'modified',
  unchanged: 'modified',
};

export interface RemoteSides {
  base: RemoteCommit;
  head: RemoteCommit;
}

/** One side of a listed file. The list itself tells neither modes nor whether the content changed. */
interface Version {
  commit: RemoteCommit;
  file: RemoteFile;
}

/** The change as GitHub's list of files has it. Whatever the list leaves out is in it as `unavailable`. */
export async function fetchListedChange(
  github: GitHub,
  pull: PullRequest,
  sides: RemoteSides,
  limits: Limits,
): Promise<Change> {
  const { octokit, repo } = github;
  const entries = await ask({ to: 'list the changed files', needs: 'pull-requests: write' }, z.array(entrySchema), () =>
    octokit.paginate(octokit.rest.pulls.listFiles, { ...repo, pull_number: pull.number, per_page: 100 }),
  );
  const bytes = entries.reduce((total, { patch = '' }) => total + Buffer.byteLength(patch), 0);
  refuseLargeDiff(bytes, limits);

  const files = new Map<string, FileChange>();
  for (const file of await Promise.all(entries.map((entry) => toFileChange(entry, sides)))) {
    // A path that is listed twice changed its type, and neither half is the whole change.
    files.set(file.path, files.has(file.path) ? unavailable(file.path) : file);
  }
  const rest = unlisted(entries.length, pull.changedFiles);
  return { files: [...files.values(), ...rest], sha256: sha256(JSON.stringify(entries)) };
}

function unlisted(listed: number, changed: number): FileChange[] {
  if (changed > listed) return [unavailable(`(${counted(changed - listed, 'more file')} that GitHub does not list)`)];
  const uncounted = listed >= MAX_LISTED_FILES && changed < listed;
  return uncounted ? [unavailable('(any more files that GitHub neither lists nor counts)')] : [];
}

function unavailable(path: string): FileChange {
  return { path, oldPath: null, status: 'modified', content: 'unavailable', modeChange: null, hunks: [] };
}

async function toFileChange(entry: Entry, sides: RemoteSides): Promise<FileChange> {
  const status = STATUSES[entry.status];
  const before = status === 'added' ? null : await versionOf(sides.base, entry.previous_filename ?? entry.filename);
  const after = status === 'deleted' ? null : await versionOf(sides.head, entry.filename);
  const [from, to] = [before?.file.mode, after?.file.mode];
  const file: FileChange = {
    ...unavailable(entry.filename),
    oldPath: entry.previous_filename ?? null,
    status,
    modeChange: from && to && from !== to ? { from, to } : null,
  };

  const mode = to ?? from;
  if (mode === SUBMODULE_MODE) return { ...file, content: 'submodule' };
  const readable: FileChange = { ...file, content: mode === LINK_MODE ? 'symlink' : 'text' };
  if (entry.patch) return withPatch(readable, entry.patch, entry) ?? file;
  if (entry.additions + entry.deletions > 0 || before === undefined || after === undefined) return file;
  if (hasNoChangedLines(before, after)) return readable;
  // GitHub counts no lines for its largest text files either, so only the content shows a file to be binary.
  return (await isBinary(after)) || (await isBinary(before)) ? { ...file, content: 'binary' } : file;
}

/** Undefined when the tree does not tell. */
async function versionOf(commit: RemoteCommit, path: string): Promise<Version | undefined> {
  const file = (await commit.tree().catch(() => null))?.files.get(path);
  return file && { commit, file };
}

/** Null when the patch is damaged or lacks lines that GitHub counted. */
function withPatch(file: FileChange, patch: string, expected: Entry): FileChange | null {
  try {
    const patched = { ...file, hunks: readHunks(patch) };
    const { additions, deletions } = countChanges(patched);
    return additions === expected.additions && deletions === expected.deletions ? patched : null;
  } catch {
    return null;
  }
}

/** A pure rename, a change of mode, or an empty file that comes or goes. */
function hasNoChangedLines(before: Version | null, after: Version | null): boolean {
  return before && after ? before.file.sha === after.file.sha : (before ?? after)?.file.size === 0;
}

async function isBinary(version: Version | null): Promise<boolean> {
  return version !== null && version.commit.isBinary(version.file).catch(() => false);
}
