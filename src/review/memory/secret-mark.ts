import { lineAt, linesOf, positionOf, type DiffLine } from '../../domain/change.js';
import { MASK } from '../../domain/defect-code.js';
import type { Listed, Location } from '../../domain/finding.js';
import { sha256 } from '../../domain/hash.js';
import type { PreparedFile } from '../prepare/prepare.js';
import { withoutComment } from './trace.js';

/** Masked, all secrets read the same. These twelve bits of the unmasked lines show a new one, and identify none. */
export function secretMark({ code, location }: Pick<Listed, 'code' | 'location'>, home: PreparedFile | undefined) {
  if (code !== 'security:hardcoded-secret' || !home) return undefined;
  return hashFrom(home, location, runsIn(home))?.slice(0, 3);
}

/** A private key runs on, and keys of one kind open with the same line, so the run below a line is part of its hash. */
function hashFrom({ file, masked }: PreparedFile, { side, line }: Pick<Location, 'side' | 'line'>, runs: Runs) {
  const [own, next] = [lineAt(file, side, line), lineAt(masked, side, line + 1)];
  return own?.text ? sha256(withoutComment(own.text) + ((next && runs.get(next)) ?? '')) : undefined;
}

/** For each masked line that holds nothing but a secret, the hash of the run that it opens. */
type Runs = Map<DiffLine, string | undefined>;

const knownRuns = new WeakMap<PreparedFile, Runs>();

/** Hashed once, from the bottom up: in a list of thousands of tokens, every line is a finding. */
function runsIn(home: PreparedFile): Runs {
  const known = knownRuns.get(home);
  if (known) return known;
  const runs: Runs = new Map();
  const lines = linesOf(home.masked).filter(isOnlyMask);
  for (const line of lines.sort((a, b) => positionOf(b).line - positionOf(a).line))
    runs.set(line, hashFrom(home, positionOf(line), runs));
  knownRuns.set(home, runs);
  return runs;
}

/** A single letter may stand beside the mask, as in the `\n` of a string. */
function isOnlyMask({ text }: DiffLine): boolean {
  return text.includes(MASK) && !/\w\w/.test(text.replaceAll(MASK, ''));
}
