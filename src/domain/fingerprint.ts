import { linesOf, positionOf, type DiffLine, type FileChange } from './change.js';
import type { Location } from './finding.js';
import { sha256 } from './hash.js';
import { collapseSpace } from './text.js';

/**
 * A fingerprint is a defect's identity across pushes: rule, path, the cited code with its spacing folded, and which
 * of the identical lines it is. Line numbers and prose stay out, so a rebase or a reworded reason changes nothing.
 *
 * The returned function never repeats itself: a second defect under the same rule on the same line gets its own.
 * Nor does it give out one of `taken`, which findings of an earlier run still hold.
 */
export function fingerprinter(
  files: readonly FileChange[],
  taken: ReadonlySet<string> = new Set(),
): (ruleId: string, location: Location, quote?: string) => string {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const issued = new Map<string, number>();

  return (ruleId, { file: path, side, line }, quote) => {
    const file = byPath.get(path);
    // A line outside the diff has no anchor.
    const anchor = (file && anchorsOf(file).get(`${side} ${line}`)?.anchor) ?? `${path} ${collapseSpace(quote ?? '')}`;
    const identity = `${ruleId} ${anchor} `;
    for (;;) {
      const fingerprint = sha256(`${identity}${nextOccurrence(issued, identity)}`).slice(0, 16);
      if (!taken.has(fingerprint)) return fingerprint;
    }
  };
}

export interface Anchored {
  /** A hash of the path, the line's code and its occurrence: the part of a fingerprint that follows a line. */
  anchor: string;
  line: DiffLine;
}

/** Every line of a file's hunks, under its side and number, as in "new 12". */
export function anchorsOf(file: FileChange): Map<string, Anchored> {
  const anchors = indexes.get(file) ?? indexOf(file);
  indexes.set(file, anchors);
  return anchors;
}

/** A file with many findings is asked about many times. */
const indexes = new WeakMap<FileChange, Map<string, Anchored>>();

function indexOf(file: FileChange): Map<string, Anchored> {
  const seen = new Map<string, number>();
  return new Map(
    linesOf(file).map((line) => {
      const position = positionOf(line);
      const code = `${line.kind} ${collapseSpace(line.text)}`;
      const anchor = sha256(JSON.stringify([file.path, code, nextOccurrence(seen, code)])).slice(0, 16);
      return [`${position.side} ${position.line}`, { anchor, line }];
    }),
  );
}

function nextOccurrence(counts: Map<string, number>, key: string): number {
  const occurrence = counts.get(key) ?? 0;
  counts.set(key, occurrence + 1);
  return occurrence;
}
