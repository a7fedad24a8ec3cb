import { countChanges, type Change, type FileChange } from '../../domain/change.js';
import type { FileEntry } from '../../domain/record.js';
import type { ReviewSettings } from '../../domain/review-settings.js';
import { maskFiles } from '../mask.js';
import type { Redactor } from '../ports/detectors.js';
import { classifyFiles, type Coverage, type Sides } from './coverage.js';

/** A changed file, and whether it is read. */
export interface PreparedFile extends Coverage {
  /** `file` as a model or a reader may see it. */
  masked: FileChange;
}

/** Settles which files are read, and masks them all. */
export async function prepare(
  change: Change,
  sides: Sides,
  settings: ReviewSettings,
  redactor: Redactor,
): Promise<PreparedFile[]> {
  const coverage = await classifyFiles(change, sides, settings);
  const masked = await maskFiles(
    coverage.map(({ file }) => file),
    redactor,
  );
  return coverage.map((entry, index) => ({ ...entry, masked: masked[index] ?? entry.file }));
}

export function toReview(files: readonly PreparedFile[]): FileChange[] {
  return files.filter(({ status }) => status === 'reviewed').map(({ masked }) => masked);
}

export function fileEntry({ file, status, reason }: Coverage): FileEntry {
  return { path: file.path, status, reason, ...countChanges(file) };
}
