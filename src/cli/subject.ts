import { createReadStream, statSync } from 'node:fs';
import path from 'node:path';
import { readPastedDiff } from '../diff/read-diff.js';
import type { Change } from '../domain/change.js';
import { InputError, messageOf } from '../domain/errors.js';
import type { Limits } from '../domain/guardrails.js';
import { OUTSIDE_PATHS } from '../domain/record.js';
import type { Source } from '../review/ports/source.js';
import { patternList } from '../settings/globs.js';
import type { Settings } from '../settings/settings.js';
import { folderSource } from '../sources/folder.js';
import { openBranch, openCommits, openStaged, type LocalChange, type Subject } from './change.js';
import type { Io } from './io.js';
import type { SettingOptions } from './options.js';
import { settingsReader } from './settings.js';

/** The flags that say what is to be reviewed. */
export interface SubjectOptions {
  base?: string;
  untracked?: boolean;
  staged?: boolean;
  commit?: string;
  pr?: string;
  tree?: string;
  path?: string[];
}

/** `ownFiles` are those that the run itself reads or writes, which are no part of the change. */
export async function openSubject(
  file: string | undefined,
  options: SubjectOptions & SettingOptions,
  ownFiles: readonly string[],
  io: Io,
): Promise<Subject> {
  const { base, untracked, staged, commit, tree } = options;
  const rival = (['base', 'untracked', 'staged', 'commit', 'pr'] as const).find((flag) => options[flag] !== undefined);
  const isUrl = file !== undefined && /^https?:\/\//i.test(file);
  if (file !== undefined && rival)
    throw new InputError(`Give either a ${isUrl ? 'URL' : 'diff'} or --${rival}, not both.`);
  if (tree !== undefined && (file === undefined || isUrl))
    throw new InputError('--tree goes with a diff. Name a diff file, or - for standard input.');

  const pull = isUrl ? file : options.pr;
  if (pull !== undefined) return (await import('./pull-request.js')).openPullRequest(pull, options, io);
  if (file !== undefined)
    return { readSettings: settingsReader(options, null, io), read: (limits) => readDiffFile(file, tree, limits, io) };

  const opened = staged
    ? await openStaged(io)
    : commit === undefined
      ? await openBranch(base, untracked ?? base === undefined, ownFiles, io)
      : await openCommits(commit, io);
  return { readSettings: settingsReader(options, opened.base, io), read: opened.read };
}

/** The same settings, with every path left out that `patterns` do not name. */
export function narrowedTo(patterns: readonly string[], settings: Settings, { change, root }: LocalChange, io: Io) {
  const isNamed = patternList(patterns.map((pattern) => fromRoot(pattern, root, io.cwd)));
  const { policy } = settings;
  const scopeOf: typeof policy.scopeOf = (file) => ({
    ...policy.scopeOf(file),
    ...(!isNamed(file) && { ignored: OUTSIDE_PATHS }),
  });
  const isMiss = change.files.length > 0 && !change.files.some((file) => isNamed(file.path));
  return {
    settings: { ...settings, policy: { ...policy, scopeOf } },
    warnings: isMiss ? [`No changed file matches --path ${patterns.join(', ')}.`] : [],
  };
}

/** A pattern means what it would in a `.gitignore` of the current folder. */
function fromRoot(typed: string, root: string | null, cwd: string): string {
  if (typed.startsWith('!')) return `!${fromRoot(typed.slice(1), root, cwd)}`;
  if (root === null || path.relative(root, cwd).startsWith('..')) return typed === '.' ? '*' : typed;
  const pattern = typed.replaceAll(path.sep, '/');
  const anchored = /\/.|^\.\.?\/?$/.test(pattern) ? pattern : `**/${pattern}`;
  const place = anchored.startsWith(root.replaceAll(path.sep, '/')) ? anchored : path.join(cwd, anchored);
  return `/${path.relative(root, place).replaceAll(path.sep, '/') || '*'}`;
}

async function readDiffFile(file: string, tree: string | undefined, limits: Limits, io: Io): Promise<LocalChange> {
  const root = tree === undefined ? null : path.resolve(io.cwd, tree);
  if (root !== null && !statSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${root} is not a folder. Give --tree the folder that holds the files after the change.`);
  }
  const { change, warnings } = readPastedDiff(await readBytes(file, limits.diff_bytes, io), limits);
  const source = root === null ? null : folderSource(root, limits.source_file_bytes);
  const head = source && { source, sha: null, partial: await isPartial(source, change) };
  return {
    change,
    description: null,
    base: null,
    head,
    warnings,
    root,
    treeNote: root && `The files after the change are in ${root}.`,
    // Nothing says that one diff on standard input is a later state of another.
    identity: [root, file === '-' ? change.sha256 : path.resolve(io.cwd, file)],
  };
}

/** A folder that lacks a changed file is not the whole repository, and nor is one that holds nothing else. */
async function isPartial(folder: Source, { files }: Change): Promise<boolean> {
  const held = new Set((await folder.list('')).entries);
  const changed = files.filter(({ status, content }) => status !== 'deleted' && content === 'text');
  return held.size <= changed.length || changed.some(({ path }) => !held.has(path));
}

/** Stops just past `limit`, which is enough for the diff reader to refuse. */
async function readBytes(file: string, limit: number, io: Io): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const stream: AsyncIterable<Buffer> = file === '-' ? io.stdin : createReadStream(path.resolve(io.cwd, file));
    for await (const chunk of stream) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) break;
    }
  } catch (cause) {
    throw new InputError(
      `Cannot read ${file} (${messageOf(cause)}). Name a diff file or a command; see lazycoder --help. For a branch give --base, for a commit --commit, and for a part of the change --path.`,
      { cause },
    );
  }
  return Buffer.concat(chunks);
}
