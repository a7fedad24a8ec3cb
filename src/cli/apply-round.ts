import { applyFixes, type Fixable } from '../app/apply-fixes.js';
import type { Snapshot } from '../app/review-change.js';
import { messageOf } from '../domain/errors.js';
import type { ReviewRecord } from '../domain/record.js';
import type { RoundCount } from './round-count.js';
import { WorkFile } from './work-file.js';

export interface FixedFile {
  path: string;
  before: string;
  /** From the top of the file. */
  applied: Fixable[];
}

export interface Round {
  fixed: FixedFile[];
  /** A sentence for each fix or file that was left alone. */
  refusals: string[];
}

/** The findings whose fix may be applied as it is. */
export function fixablesOf({ findings, files }: ReviewRecord): Fixable[] {
  const reviewed = new Set(files.filter(({ status }) => status === 'reviewed').map(({ path }) => path));
  return findings.filter(
    (finding): finding is Fixable => finding.fix_checked && finding.fix !== null && reviewed.has(finding.location.file),
  );
}

/** Writes fixes to the work tree. `head` is that tree as it was reviewed. */
export async function applyRound(
  fixables: readonly Fixable[],
  head: Snapshot,
  root: string,
  rounds: RoundCount,
): Promise<Round> {
  const refusals: string[] = [];
  const leaveAlone = (path: string, error: unknown) =>
    refusals.push(`Not fixed: ${path}, because ${messageOf(error)}.`);

  const planned: (FixedFile & { file: WorkFile; bytes: Buffer })[] = [];
  for (const path of new Set(fixables.map(({ location }) => location.file))) {
    const reviewed = await head.source.read(path);
    try {
      if (reviewed.kind !== 'text') throw new Error('it is not a text file');
      const file = WorkFile.open(root, path, reviewed.text);
      const own = fixables.filter(({ location }) => location.file === path);
      const { text, applied, skipped } = await applyFixes(file.text, own);
      for (const { finding, why } of skipped) leaveAlone(`${path}:${finding.location.line}`, why);
      if (applied.length > 0) planned.push({ path, before: file.text, applied, file, bytes: file.encode(text) });
    } catch (error) {
      leaveAlone(path, error);
    }
  }

  rounds.begin(planned);
  const fixed: FixedFile[] = [];
  for (const plan of planned) {
    try {
      plan.file.write(plan.bytes);
      fixed.push(plan);
    } catch (error) {
      leaveAlone(plan.path, error);
    }
  }
  return { fixed, refusals };
}
