import type { FileChange } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { anchorsOf } from '../../domain/fingerprint.js';
import { sha256 } from '../../domain/hash.js';
import type { RecordDraft } from '../../domain/record.js';
import type { Memory } from './memory.js';

const SEEN_CHARS = 6;

/** What a model read in the last run. It tells a late finding from a new one, and a pushed line from an old one. */
export interface Seen {
  /** The whole file, as it is now. */
  file(file: FileChange): boolean;
  line(file: FileChange, position: Pick<Location, 'side' | 'line'>): boolean;
}

/** A unit with an unanswered rule does not count: what is found there next was not overlooked. */
export function seenIn(
  files: readonly FileChange[],
  { files: entries, units, rule_errors }: RecordDraft,
): Memory['seen'] {
  const broken = new Set(rule_errors.map(({ unit }) => unit));
  const unfinished = new Set(units.filter(({ id }) => broken.has(id)).flatMap((unit) => unit.files));
  const hashes = files
    .filter((_, index) => entries[index]?.status === 'reviewed' && entries[index].reason === null)
    .filter(({ path }) => !unfinished.has(path))
    .map(hashesOf);
  return { lines: hashes.map(({ lines }) => lines).join(''), files: hashes.map(({ file }) => file).join('') };
}

export function seenBefore(stored: Memory['seen']): Seen {
  const [lines, files] = [chunks(stored.lines), chunks(stored.files)];
  const whole = new Map<FileChange, boolean>();
  const seen: Seen = {
    file(file) {
      whole.set(file, whole.get(file) ?? (files.size > 0 && files.has(hashesOf(file).file)));
      return whole.get(file) === true;
    },
    line: (file, { side, line }) =>
      seen.file(file) || (lines.size > 0 && lines.has(short(anchorsOf(file).get(`${side} ${line}`)?.anchor ?? ''))),
  };
  return seen;
}

function hashesOf(file: FileChange): { lines: string; file: string } {
  const anchors = [...anchorsOf(file).values()].map(({ anchor }) => anchor);
  return { lines: anchors.map(short).join(''), file: short(sha256(anchors.join())) };
}

function short(hash: string): string {
  return hash.slice(0, SEEN_CHARS);
}

function chunks(hashes: string): Set<string> {
  return new Set(hashes.match(new RegExp(`.{${SEEN_CHARS}}`, 'g')));
}
