import type { Change } from '../domain/change.js';
import { InputError } from '../domain/errors.js';
import { folderOf } from '../domain/policy.js';
import { counted } from '../domain/text.js';
import type { Source } from '../review/ports/source.js';
import { NO_FILE, parseSettingsFile, SETTINGS_FILES, type SettingsFile } from './file/settings-file.js';
import { ATTRIBUTES_FILE, readMarkings } from './policy/attributes.js';
import { GUIDANCE_FILES, readGuidance } from './policy/guidance.js';
import { foldersAbove, touchedPaths, treeReader, type Present, type TreeReader } from './policy/tree-reader.js';
import { namedFile, resolveSettings } from './resolve.js';
import type { Choice, Settings } from './settings.js';

export interface SettingsRequest {
  /** In rising order, all above the settings file. */
  choices: readonly Choice[];
  /** Where policy comes from, so that a change cannot rewrite its own review. */
  base: Source | null;
  /** Read only to tell whether the change would break the settings file. */
  head: Source | null;
  /** Without one, only the files at the root are read. */
  change: Change | null;
  /** Set when `base` is no commit, and so may already hold the change. */
  baseIsWorkTree?: boolean;
}

export interface LoadedSettings {
  settings: Settings;
  warnings: string[];
}

const NAMES_SHOWN = 5;

/** Throws when the base's settings file is there but unreadable or wrong: defaults never stand in for it. */
export async function loadSettings(request: SettingsRequest): Promise<LoadedSettings> {
  const { choices, base, head, change } = request;
  if (base === null) return { settings: resolveSettings(choices), warnings: [] };

  const read = await treeReader(base);
  const named = namedFile(choices);
  const file = named ?? (await readSettingsFile(read));
  const touched = touchedPaths(change);
  const folders = foldersAbove(touched);
  const { markings, marksOf, ...attributes } = await readMarkings(read, folders);
  const { guidance, ...documents } = await readGuidance(read, folders);

  const settings = resolveSettings(choices, { file, marksOf, guidance });
  const provenance = [
    ...settings.provenance,
    ...markings.flatMap(({ pattern, marks: { generated, vendored }, origin }) => [
      ...(generated === undefined ? [] : [{ name: 'generated', value: `${generated ? '' : '!'}${pattern}`, origin }]),
      ...(vendored === false ? [{ name: 'include', value: pattern, origin }] : []),
    ]),
    ...guidance.map(({ path, text }) => ({ name: 'guidance', value: counted(text.length, 'character'), origin: path })),
  ];
  const edited = touched.filter((path) => isPolicyDocument(path) || (!named && isSettingsFile(path)));
  const warnings = [
    ...editWarnings(edited, request),
    ...(head && touched.some(isSettingsFile) ? await headWarnings(head, choices) : []),
    ...attributes.warnings,
    ...documents.warnings,
  ];
  return { settings: { ...settings, provenance }, warnings };
}

async function readSettingsFile(read: TreeReader): Promise<SettingsFile> {
  const found: Extract<Present, { kind: 'text' }>[] = [];
  for await (const file of read(SETTINGS_FILES)) {
    if (file.kind === 'unreadable')
      throw new InputError(`Cannot read ${file.path} (${file.reason}). It must be a plain text file, within reach.`);
    found.push(file);
  }
  const [file, second] = found;
  if (second) throw new InputError(`There are two settings files, ${SETTINGS_FILES.join(' and ')}. Keep one.`);
  return file ? parseSettingsFile(file.path, file.text) : NO_FILE;
}

function isSettingsFile(path: string): boolean {
  return SETTINGS_FILES.some((name) => name === path);
}

function isPolicyDocument(path: string): boolean {
  return [ATTRIBUTES_FILE, ...GUIDANCE_FILES].includes(path.slice(folderOf(path).length));
}

function editWarnings(paths: readonly string[], { baseIsWorkTree }: SettingsRequest): string[] {
  if (paths.length === 0) return [];
  const names = `${paths.slice(0, NAMES_SHOWN).join(', ')}${paths.length > NAMES_SHOWN ? ', …' : ''}`;
  const consequence = baseIsWorkTree
    ? 'It is reviewed under what the work tree holds, which may include that edit. Use --base to review it under the old policy.'
    : 'It is reviewed under the old policy, from the base commit; the edit applies once it is merged.';
  return [`This change edits ${names}. ${consequence}`];
}

/** Of the choices only the rubric is kept, because a flag or a label must not hide a fault in the file. */
async function headWarnings(head: Source, choices: readonly Choice[]): Promise<string[]> {
  try {
    const file = await readSettingsFile(await treeReader(head));
    resolveSettings(
      choices.filter(({ name }) => name === 'config'),
      { file },
    );
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [`After this change the settings would not load, and every review would fail. ${error.message}`];
  }
}
