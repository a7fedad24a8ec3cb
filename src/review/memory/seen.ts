import type { FileChange } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { anchorsOf, type Anchored } from '../../domain/fingerprint.js';
import { sha256 } from '../../domain/hash.js';
import type { RecordDraft } from '../../domain/record.js';
import type { Memory } from './memory.js';

const SEEN_CHARS = 6;

type Anchors = ReadonlyMap<string, Anchored>;

/**
 * What a model has read in this run, by which the next one tells a late finding from a new one. A unit with an
 * unanswered rule does not count: what is found there next was not overlooked.
 */
export function seenIn(
  files: readonly FileChange[],
  { files: entries, units, rule_errors }: RecordDraft,
): Memory['seen'] {
  const broken = new Set(rule_errors.map(({ unit }) => unit));
  const unfinished = new Set(units.filter(({ id }) => broken.has(id)).flatMap((unit) => unit.files));
  const read = files
    .filter((_, index) => entries[index]?.status === 'reviewed' && entries[index].reason === null)
    .filter(({ path }) => !unfinished.has(path));
  const hashes = read.map((file) => hashesOf(anchorsOf(file)));
  return { lines: hashes.map(({ lines }) => lines).join(''), files: hashes.map(({ file }) => file).join('') };
}

/** Whether an earlier run read the line at this place, or its whole file as it is now. */
export function seenBefore(seen: Memory['seen']): (file: FileChange, location: Location) => boolean {
  const [lines, files] = [chunks(seen.lines), chunks(seen.files)];
  return (file, { side, line }) => {
    if (files.size === 0) return false;
    const anchors = anchorsOf(file);
    return lines.has(short(anchors.get(`${side} ${line}`)?.anchor ?? '')) || files.has(hashesOf(anchors).file);
  };
}

function hashesOf(lines: Anchors): { lines: string; file: string } {
  const anchors = [...lines.values()].map(({ anchor }) => anchor);
  return { lines: anchors.map(short).join(''), file: short(sha256(anchors.join())) };
}

function short(hash: string): string {
  return hash.slice(0, SEEN_CHARS);
}

function chunks(hashes: string): Set<string> {
  return new Set(hashes.match(new RegExp(`.{${SEEN_CHARS}}`, 'g')));
}
