import type { DiffLine, Hunk } from '../domain/change.js';

export type NewLine = Exclude<DiffLine, { kind: 'removed' }>;

/** The hunk as it reads after the change. */
export function newSideOf(hunk: Hunk): NewLine[] {
  return hunk.lines.filter((line) => line.kind !== 'removed');
}
