import { linesOf, positionOf, type FileChange } from './change.js';
import type { Location } from './finding.js';
import { sha256 } from './hash.js';
import { collapseSpace } from './text.js';

/**
 * A fingerprint is a defect's identity across pushes: rule, path, the cited code with its spacing folded, and which
 * of the identical lines it is. Line numbers and prose stay out, so a rebase or a reworded reason changes nothing.
 *
 * The returned function never repeats itself: a second defect under the same rule on the same line gets its own.
 */
export function fingerprinter(files: readonly FileChange[]): (ruleId: string, location: Location) => string {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const indexes = new Map<string, Map<string, string>>();
  const issued = new Map<string, number>();

  return (ruleId, { file: path, side, line }) => {
    const file = byPath.get(path);
    if (file && !indexes.has(path)) indexes.set(path, identifyLines(file));
    const code = indexes.get(path)?.get(`${side} ${line}`);
    if (code === undefined) throw new Error(`${path}:${line} is not a line of the change`);

    const identity = JSON.stringify([ruleId, path, code]);
    return sha256(`${identity}${nextOccurrence(issued, identity)}`).slice(0, 16);
  };
}

function identifyLines(file: FileChange): Map<string, string> {
  const seen = new Map<string, number>();
  return new Map(
    linesOf(file).map((diffLine) => {
      const { side, line } = positionOf(diffLine);
      const code = `${diffLine.kind} ${collapseSpace(diffLine.text)}`;
      return [`${side} ${line}`, `${nextOccurrence(seen, code)} ${code}`];
    }),
  );
}

function nextOccurrence(counts: Map<string, number>, key: string): number {
  const occurrence = counts.get(key) ?? 0;
  counts.set(key, occurrence + 1);
  return occurrence;
}
