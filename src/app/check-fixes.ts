import type { Finding } from '../domain/finding.js';
import type { Redactor } from '../review/ports/detectors.js';
import type { Snapshot } from './review-change.js';

/** Marks the fixes that can be offered as they are: applied to the head's file, they leave it parsing no worse. */
export async function checkFixes(
  findings: readonly Finding[],
  head: Snapshot | null,
  redactor: Redactor,
): Promise<Finding[]> {
  if (!head || findings.every(({ fix }) => fix === null)) return [...findings];
  const { isSoundFix } = await import('../detectors/fix-check.js');
  return Promise.all(
    findings.map(async (finding) => {
      const { fix, location } = finding;
      if (fix === null) return finding;
      if ((await redactor.text(fix, location.file)) !== fix) return { ...finding, fix: null };
      const file = await head.source.read(location.file);
      return { ...finding, fix_checked: file.kind === 'text' && (await isSoundFix(file.text, location, fix)) };
    }),
  );
}
