import { linesOf, type DiffLine, type FileChange } from '../domain/change.js';
import { anchorsOf } from '../domain/fingerprint.js';
import { sha256 } from '../domain/hash.js';
import { collapseSpace } from '../domain/text.js';

/** How a later run finds a cited line again. `around` has hashes of the line above, the line itself and the one below. */
export interface Trace {
  anchor: string;
  around: string[];
}

export function surroundingsOf(file: FileChange, line: DiffLine): string[] {
  const lines = linesOf(file);
  return hashesAround(lines, lines.indexOf(line));
}

/**
 * The line that a trace leads to. An anchor counts identical lines, so it slips when a copy above is added or removed;
 * the neighbours then tell which copy is meant.
 */
export function relocator(file: FileChange): (trace: Trace) => DiffLine | undefined {
  const lines = linesOf(file);
  const traced = [...anchorsOf(file).values()].map((entry, index) => ({
    ...entry,
    around: hashesAround(lines, index),
  }));

  return ({ anchor, around: [above, code, below] }) => {
    const likeness = (entry: Trace) =>
      Number(entry.anchor === anchor) +
      (entry.around[1] === code ? 2 * (Number(entry.around[0] === above) + Number(entry.around[2] === below)) : 0);
    return traced.filter((entry) => likeness(entry) > 0).sort((a, b) => likeness(b) - likeness(a))[0]?.line;
  };
}

function hashesAround(lines: readonly DiffLine[], index: number): string[] {
  return [lines[index - 1], lines[index], lines[index + 1]].map((line) =>
    line ? sha256(`${line.kind} ${collapseSpace(line.text)}`).slice(0, 8) : '',
  );
}
