import { existsSync } from 'node:fs';
import nodePath from 'node:path';
import type { Change } from '../domain/change.js';
import { InputError } from '../domain/errors.js';
import { folderOf } from '../domain/policy.js';
import { counted, legacyWarning } from '../domain/text.js';
import type { Source } from '../review/ports/source.js';
import { readTextFile } from './config-file.js';
import { readTopFile, withExtended, type Files, type OpenRemote } from './file/extends.js';
import { parseSettingsFile, placeOf, SETTINGS_FILES, type SettingsFile } from './file/settings-file.js';
import { ATTRIBUTES_FILE, readMarkings } from './policy/attributes.js';
import { COPILOT_FOLDER, isGuidanceFile, readGuidance } from './policy/guidance.js';
import { pathEntries } from './policy/scopes.js';
import { foldersAbove, touchedPaths, treeReader, type TreeReader } from './policy/tree-reader.js';
import { resolveSettings, YAML_NAME } from './resolve.js';
import type { Choice, Settings } from './settings.js';
import { lastChoice } from './values.js';

export interface SettingsRequest {
  /** In rising order, all above the settings file. */
  choices: readonly Choice[];
  /** Where policy comes from, so that a change cannot rewrite its own review. */
  base: Source | null;
  /** Read only to tell whether the change would break the settings file. */
  head: Source | null;
  /** Without one, only the files at the root are read. */
  change: Change | null;
  /** Every path of the repository, to be told of the guidance and the settings files in all its folders. */
  survey?: readonly string[];
  /** No model will be asked, so the guidance is not read. */
  unguided?: boolean | undefined;
  /** Set when `base` is no commit, and so may already hold the change. */
  baseIsWorkTree?: boolean;
  /** Opens the other repositories that `extends` names. */
  remotes: Remotes;
}

export interface LoadedSettings {
  settings: Settings;
  warnings: string[];
}

/** A run loads its settings several times, and must see each ref at one commit. */
export class Remotes {
  private readonly opened = new Map<string, ReturnType<OpenRemote>>();

  constructor(private readonly fetch: OpenRemote) {}

  readonly open: OpenRemote = (name) => {
    const remote = this.opened.get(JSON.stringify(name)) ?? this.fetch(name);
    this.opened.set(JSON.stringify(name), remote);
    return remote;
  };

  /** For a change's own settings file, whose author must not choose what the run's token reads. */
  readonly reopen: OpenRemote = (name) =>
    this.opened.get(JSON.stringify(name)) ?? Promise.reject(new NotOpened(`${name.owner}/${name.repo}`));
}

class NotOpened extends Error {}

const NAMES_SHOWN = 5;

/** Throws when a settings file is there but unreadable or wrong: defaults never stand in for it. */
export async function loadSettings(request: SettingsRequest): Promise<LoadedSettings> {
  const { choices, head, change, survey = [], remotes } = request;
  const named = await namedFiles(choices, remotes.open);
  if (request.base === null) return { settings: resolveSettings(choices, { files: named ?? [] }), warnings: [] };

  const { base, legacy } = notingLegacy(request.base);
  const read = await treeReader(base);
  const files = named ?? (await teamFiles(base, remotes.open));
  const touched = touchedPaths(change);
  const folders = foldersAbove([...touched, ...survey.filter((path) => isGuidanceFile(path) || isSettingsFile(path))]);
  const { markings, marksOf, ...attributes } = await readMarkings(read, foldersAbove(touched));
  const { entries: listed } = await base.list(COPILOT_FOLDER);
  const { guidance, ...documents } = request.unguided
    ? { guidance: [], warnings: [] }
    : await readGuidance(read, { folders, listed, touched: change && touched });

  const settings = resolveSettings(choices, { files, marksOf, guidance });
  const provenance = [
    ...settings.provenance,
    ...markings.flatMap(({ pattern, marks: { generated, vendored }, origin }) => [
      ...(generated === undefined ? [] : [{ name: 'generated', value: `${generated ? '' : '!'}${pattern}`, origin }]),
      ...(vendored === false ? [{ name: 'include', value: pattern, origin }] : []),
    ]),
    ...guidance.map(({ path, text, about }) => ({
      name: 'guidance',
      value: `${counted(text.length, 'character')}${about && `, for ${about}`}`,
      origin: path,
    })),
  ];
  const isInForce = (path: string) => files.some(({ name }) => name === path);
  const editedFiles = touched.filter((path) => SETTINGS_FILES.some((name) => name === path) || isInForce(path));
  const edited = touched.filter((path) => isPolicyDocument(path) || (!named && editedFiles.includes(path)));
  const added = (change?.files ?? []).filter(({ status }) => status !== 'deleted').map(({ path }) => path);
  const strays = [...new Set([...(await settingsFilesIn(read, folders)), ...added.filter(isSettingsFile)])];
  const warnings = [
    ...editWarnings(edited, request),
    ...(head && editedFiles.length > 0 ? await headWarnings(head, request) : []),
    ...strayWarnings(strays.filter((path) => path.includes('/') && !isInForce(path))),
    ...overruledGates(files, choices),
    ...(legacy.size > 0 ? [legacyWarning(someOf([...legacy]))] : []),
    ...attributes.warnings,
    ...documents.warnings,
  ];
  return { settings: { ...settings, provenance }, warnings };
}

/** `legacy` gathers the files whose words may have been misread, whichever part of the policy reads them. */
function notingLegacy(source: Source): { base: Source; legacy: Set<string> } {
  const legacy = new Set<string>();
  async function read(path: string) {
    const file = await source.read(path);
    if (file.kind === 'text' && file.legacy) legacy.add(path);
    return file;
  }
  return { base: { ...source, read }, legacy };
}

async function teamFiles(source: Source, openRemote: OpenRemote): Promise<SettingsFile[]> {
  const top = await readTopFile(source);
  return top ? withExtended(parseSettingsFile(top.path, top.text), source, openRemote) : [];
}

/** The settings file that `config` names takes the place of the repository's own. What it extends is on disk too. */
async function namedFiles(choices: readonly Choice[], openRemote: OpenRemote): Promise<SettingsFile[] | undefined> {
  const choice = lastChoice(choices, 'config');
  if (!choice || !YAML_NAME.test(choice.value)) return undefined;
  const { value, shownAs = value, from = '.' } = choice;
  const disk: Files = {
    read(path) {
      const file = nodePath.resolve(from, path);
      return Promise.resolve(existsSync(file) ? { kind: 'text', text: readTextFile(file) } : { kind: 'absent' });
    },
  };
  return withExtended(parseSettingsFile(shownAs, readTextFile(value)), disk, openRemote);
}

async function settingsFilesIn(read: TreeReader, folders: readonly string[]): Promise<string[]> {
  const paths = folders.filter(Boolean).flatMap((folder) => SETTINGS_FILES.map((name) => folder + name));
  const found = [];
  for await (const { kind, path } of read(paths)) if (kind === 'text') found.push(path);
  return found;
}

/** By its name, in whatever folder. */
function isSettingsFile(path: string): boolean {
  return SETTINGS_FILES.some((name) => folderOf(path) + name === path);
}

function isPolicyDocument(path: string): boolean {
  return path === folderOf(path) + ATTRIBUTES_FILE || isGuidanceFile(path);
}

function someOf(paths: readonly string[]): string {
  return `${paths.slice(0, NAMES_SHOWN).join(', ')}${paths.length > NAMES_SHOWN ? ', …' : ''}`;
}

function editWarnings(paths: readonly string[], { baseIsWorkTree }: SettingsRequest): string[] {
  if (paths.length === 0) return [];
  const consequence = baseIsWorkTree
    ? 'It is reviewed under what the work tree holds, which may include that edit. Use --base to review it under the old policy.'
    : 'It is reviewed under the old policy, from the base commit; the edit applies once it is merged.';
  return [`This change edits ${someOf(paths)}. ${consequence}`];
}

function strayWarnings(paths: readonly string[]): string[] {
  if (paths.length === 0) return [];
  const remedy = `Only the settings file at the top of the repository is read. Use "paths" there for a folder's settings.`;
  return [`${someOf(paths)} ${paths.length === 1 ? 'has' : 'have'} no effect. ${remedy}`];
}

function overruledGates(files: readonly SettingsFile[], choices: readonly Choice[]): string[] {
  const choice = lastChoice(choices, 'fail-on');
  const entry = pathEntries(files).find(({ scope }) => scope['fail-on']);
  if (!choice || !entry) return [];
  const place = placeOf(entry.file, [...entry.at, 'fail-on']);
  return [
    `The fail-on of single paths, as at ${place}, has no effect, because ${choice.origin} sets it for every path.`,
  ];
}

/** Of the choices only the rubric is kept, because a flag or a label must not hide a fault in the file. */
async function headWarnings(head: Source, { choices, remotes }: SettingsRequest): Promise<string[]> {
  try {
    resolveSettings(
      choices.filter(({ name }) => name === 'config'),
      { files: await teamFiles(head, remotes.reopen) },
    );
    return [];
  } catch (error) {
    if (error instanceof NotOpened) {
      return [
        `After this change the settings would extend the repository ${error.message}, at a ref that is not read before the merge. Make sure that you trust it, and check the settings with lazycoder config.`,
      ];
    }
    if (!(error instanceof InputError)) throw error;
    return [`After this change the settings would not load, and every review would fail. ${error.message}`];
  }
}
