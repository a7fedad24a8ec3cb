import { countChanges, lineAt, linesOf, type Change, type FileChange } from '../../domain/change.js';
import type { FileEntry } from '../../domain/record.js';
import type { ReviewSettings } from '../../domain/review-settings.js';
import { legacyWarning } from '../../domain/text.js';
import { maskFiles } from '../mask.js';
import type { Detectors, Redactor } from '../ports/detectors.js';
import { unreviewed, type Coverage, type Sides } from './content.js';
import { classifyFiles } from './coverage.js';

/** A changed file, and whether it is read. */
export interface PreparedFile extends Coverage {
  /** `file` as a model or a reader may see it. */
  masked: FileChange;
}

const NAMES_SHOWN = 10;

/** Settles which files are read, and masks them all. */
export async function prepare(
  change: Change,
  sides: Sides,
  settings: ReviewSettings,
  { detectors, redactor }: { detectors: Detectors; redactor: Redactor },
): Promise<PreparedFile[]> {
  const classified = await classifyFiles(change, sides, settings);
  const coverage = await Promise.all(
    classified.map((entry) => withHiddenTokens(entry, detectors, settings.guardrails.limits.line_chars)),
  );
  const masked = await maskFiles(
    coverage.map(({ file }) => file),
    redactor,
  );
  return coverage.map((entry, index) => ({ ...entry, masked: masked[index] ?? entry.file }));
}

/** A token is as good in a notebook's output as in its source, so a line that holds one is put back to be cited. */
async function withHiddenTokens(entry: Coverage, detectors: Detectors, lineChars: number): Promise<Coverage> {
  const { file, uncut } = entry;
  if (!uncut) return entry;
  const hidden = (await detectors.scanSkipped(uncut)).filter(({ line }) => !lineAt(file, 'new', line));
  const lines = hidden.flatMap(({ line }) => lineAt(uncut, 'new', line) ?? []);
  if (lines.length === 0) return entry;
  if (lines.some(({ text }) => text.length > lineChars))
    return unreviewed(uncut, 'a very long line outside its source holds a secret');
  const hunks = lines.map((line) => ({ heading: 'not source, but it holds a secret', lines: [line] }));
  return { ...entry, file: { ...file, hunks: [...file.hunks, ...hunks] } };
}

export function warningsAbout(files: readonly PreparedFile[]): string[] {
  const paths = files
    .filter(({ file, status }) => status === 'reviewed' && isGarbled(file))
    .map(({ file }) => file.path);
  if (paths.length === 0) return [];
  const names = `${paths.slice(0, NAMES_SHOWN).join(', ')}${paths.length > NAMES_SHOWN ? `, and ${paths.length - NAMES_SHOWN} more` : ''}`;
  return [legacyWarning(names)];
}

/** GitHub's list of files has already replaced the bytes that it could not decode. */
function isGarbled(file: FileChange): boolean {
  return file.legacy === true || linesOf(file).some(({ text }) => text.includes('\uFFFD'));
}

export function toReview(files: readonly PreparedFile[]): FileChange[] {
  return files.filter(({ status }) => status === 'reviewed').map(({ masked }) => masked);
}

export function fileEntry({ file, status, reason }: Coverage): FileEntry {
  return { path: file.path, status, reason, ...countChanges(file) };
}
