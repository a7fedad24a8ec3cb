import { isSoundFix } from '../detectors/fix-check.js';
import type { Finding } from '../domain/finding.js';
import { applyFix } from '../domain/fix.js';

export type Fixable = Finding & { fix: string };

export interface Repair {
  text: string;
  /** From the top of the file. */
  applied: Fixable[];
  skipped: { finding: Fixable; why: string }[];
}

/** Applies the fixes of one file. Of two that overlap, the earlier in the list wins. */
export async function applyFixes(text: string, findings: readonly Fixable[]): Promise<Repair> {
  const repair: Repair = { text, applied: [], skipped: [] };
  const apart: Fixable[] = [];
  for (const finding of findings) {
    if (apart.some((other) => overlap(finding, other)))
      repair.skipped.push({ finding, why: 'it overlaps another fix' });
    else apart.push(finding);
  }

  // From the bottom up, so that no fix moves the lines of one still to come.
  for (const finding of apart.sort((a, b) => b.location.line - a.location.line)) {
    const { location, fix } = finding;
    if (await isSoundFix(repair.text, location, fix)) {
      repair.text = applyFix(repair.text, location, fix);
      repair.applied.unshift(finding);
    } else repair.skipped.push({ finding, why: 'together with the other fixes it would break the file' });
  }
  return repair;
}

function overlap({ location: a }: Finding, { location: b }: Finding): boolean {
  return a.line <= (b.end_line ?? b.line) && b.line <= (a.end_line ?? a.line);
}
