import { posix } from 'node:path';
import { InputError } from '../../domain/errors.js';
import type { Source } from '../../review/ports/source.js';
import { shown } from '../values.js';
import { parseSettingsFile, placeOf, refusal, SETTINGS_FILES, type SettingsFile } from './settings-file.js';

export interface RemoteName {
  owner: string;
  repo: string;
  /** Left out, the default branch. */
  ref: string | undefined;
}

/** Throws an `InputError` that holds the cause and the remedy. */
export type OpenRemote = (name: RemoteName) => Promise<{ sha: string; source: Files }>;

export type Files = Pick<Source, 'read'>;

/** Where a file lies, and with it the paths that it extends. */
interface Home {
  source: Files;
  /** Null for the repository under review. */
  remote: { repository: string; sha: string } | null;
}

const MOST_FILES = 20;
const SHORT_SHA = 7;

const REMOTE = /^([a-z\d][\w-]*)\/((?!\.+(?:[/@]|$))[\w.-]+)(?:\/([^@]+))?(?:@(\S+))?$/i;

/** The settings file at the top of a repository, if it has one. */
export async function readTopFile(source: Files): Promise<{ path: string; text: string } | null> {
  const found = [];
  for (const path of SETTINGS_FILES) {
    const text = await readText(source, path);
    if (text !== null) found.push({ path, text });
  }
  if (found.length > 1)
    throw new InputError(`There are two settings files, ${SETTINGS_FILES.join(' and ')}. Keep one.`);
  return found[0] ?? null;
}

async function readText(source: Files, path: string): Promise<string | null> {
  const file = await source.read(path);
  if (file.kind === 'unreadable')
    throw new InputError(`Cannot read ${path} (${file.reason}). It must be a plain text file, within reach.`);
  return file.kind === 'text' ? file.text : null;
}

/** `top` after all that it extends, in rising order. A file that two others extend counts once, below both. */
export async function withExtended(top: SettingsFile, source: Files, openRemote: OpenRemote): Promise<SettingsFile[]> {
  const files: SettingsFile[] = [];

  async function add(file: SettingsFile, path: string, home: Home, above: readonly string[]): Promise<void> {
    const chain = [...above, file.name];
    for (const [index, wanted] of [file.values.extends ?? []].flat().entries()) {
      const at = ['extends', index];
      const found = await locate(wanted, path, home, openRemote).catch((error: unknown) => {
        throw error instanceof InputError ? refusal(file, at, `${shown(wanted)}: ${error.message}`) : error;
      });
      const { remote } = found.home;
      const nameAt = (length?: number) =>
        remote ? `${remote.repository}/${found.path}@${remote.sha.slice(0, length)}` : found.path;
      const name = nameAt(SHORT_SHA);
      if (chain.includes(name))
        throw refusal(file, at, `This makes a cycle: ${[...chain, name].join(' extends ')}. Remove one of these.`);
      if (files.some((earlier) => earlier.name === name)) continue;
      if (files.length + chain.length > MOST_FILES)
        throw refusal(file, at, `At most ${MOST_FILES} files can be extended. Join some of them.`);

      const extended = { fullName: nameAt(), by: placeOf(file, at) };
      const citedAt = remote ? (file.citedAt ?? { file: file.name, line: file.lineOf(at) }) : undefined;
      await add({ ...parseSettingsFile(name, found.text), extended, citedAt }, found.path, found.home, chain);
    }
    files.push(file);
  }

  await add(top, top.name, { source, remote: null }, []);
  return files;
}

/** `a/b/c.yml` could be either kind of source. A file of that path comes first. */
async function locate(wanted: string, from: string, home: Home, openRemote: OpenRemote) {
  const path = posix.join(/^\.\.?\//.test(wanted) ? posix.dirname(from) : '.', wanted);
  const text = await readText(home.source, path);
  if (text !== null) return { home, path, text };

  const [, owner, repo, inside, ref] = REMOTE.exec(wanted) ?? [];
  if (!owner || !repo || /\.ya?ml$/i.test(repo))
    throw new InputError('There is no such file. Name a committed file by its path, or write OWNER/REPO[/PATH][@REF].');
  const { sha, source } = await openRemote({ owner, repo, ref });
  const there = { source, remote: { repository: `${owner}/${repo}`, sha } };
  const file = inside
    ? { path: posix.normalize(inside), text: await readText(source, inside) }
    : await readTopFile(source);
  if (file === null || file.text === null) {
    const missing = inside ?? SETTINGS_FILES[0];
    throw new InputError(
      `${owner}/${repo} has no ${missing} at ${sha.slice(0, SHORT_SHA)}. Check the path and the ref.`,
    );
  }
  return { home: there, path: file.path, text: file.text };
}
