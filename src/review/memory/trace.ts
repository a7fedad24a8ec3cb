import { lineAt, positionOf, type DiffLine, type FileChange } from '../../domain/change.js';
import type { Listed, Location } from '../../domain/finding.js';
import { anchorsOf, type Anchored } from '../../domain/fingerprint.js';
import { sha256 } from '../../domain/hash.js';
import { collapseSpace, similarity } from '../../domain/text.js';
import type { Trace } from './memory.js';
import type { Seen } from './seen.js';

/** What a later run has of a cited line. */
interface Traced extends Trace {
  location: Location;
  quote: string;
}

/** Where a cited line is now. */
export interface Followed extends Pick<Listed, 'location' | 'quote' | 'placement'> {
  /** Its code is not what it was. A change of spacing or of a trailing comment does not count. */
  edited: boolean;
}

/** Lines that share less of their words are not taken for versions of each other. */
const SIMILAR = 0.6;

/** `file` is the masked change of the cited file, if it has one. */
export function traceTo({ location, quote }: Listed, file: FileChange | undefined): Trace {
  const spot = file && spotsOf(file).find(({ line }) => line === lineAt(file, location.side, location.line));
  if (!spot) return { anchor: '', around: ['', hashOf('context', quote), ''] };
  const around = [spot.above, spot.hashes, spot.below].map(([hash = '']) => hash);
  return { anchor: spot.anchor, around: location.end_line === null ? around : [...around, rangeHash(file, location)] };
}

/**
 * Follows a cited line through a push: to where a rebase moved it, to the file that it was moved to, or to the line that
 * it was edited into. Only a line that no earlier run has read can be its successor in these last two ways.
 */
export function follow(traced: Traced, files: readonly FileChange[], seen: Seen): Followed | null {
  const { file: path, side, line, end_line } = traced.location;
  const home = files.filter((file) => file.path === path || (file.status !== 'copied' && file.oldPath === path));
  const bestIn = (searched: readonly FileChange[]) =>
    searched
      .flatMap((file) =>
        spotsOf(file)
          .filter((spot) => positionOf(spot.line).side === side)
          .map((spot) => {
            const kinship = home.includes(file) ? 'home' : home.length === 0 ? 'orphan' : 'stranger';
            return { file, spot, score: likeness(traced, spot, kinship, seen.line(file, positionOf(spot.line))) };
          })
          .filter(({ score }) => score > 0),
      )
      .sort((a, b) => b.score - a.score)[0];
  const atHome = bestIn(home);
  const best = atHome && isSameCode(traced, atHome.spot) ? atHome : bestIn(files);
  if (!best) return null;

  const { file, spot } = best;
  const start = { file: file.path, ...positionOf(spot.line), end_line: null };
  const range = { ...start, end_line: end_line && start.line + end_line - line };
  // State from before ranges were traced has no hash of one, so only an untouched file vouches for it.
  const [, , , hash] = traced.around;
  const whole = end_line !== null && (hash === undefined ? seen.file(file) : hash === rangeHash(file, range));
  const edited = !isSameCode(traced, spot) && withoutComment(spot.line.text) !== withoutComment(traced.quote);
  return { location: whole ? range : start, quote: spot.line.text, placement: 'diff', edited };
}

/** The same for a line that the change does not touch. `lines` is its whole file. */
export function followOutside({ location, around }: Traced, lines: readonly DiffLine[]): Followed | null {
  const distance = (line: DiffLine) => Math.abs(positionOf(line).line - location.line);
  const [line] = lines
    .filter(({ kind, text }) => kind === 'context' && hashOf(kind, text) === around[1])
    .sort((a, b) => distance(a) - distance(b));
  if (!line) return null;
  return {
    location: { ...location, ...positionOf(line), end_line: null },
    quote: line.text,
    placement: 'file',
    edited: false,
  };
}

/** Zero for a line that cannot be meant. An anchor counts identical lines, so it slips when a copy comes or goes. */
function likeness(traced: Traced, spot: Spot, kinship: 'home' | 'orphan' | 'stranger', wasSeen: boolean): number {
  const [above = '', , below = ''] = traced.around;
  const atHome = kinship === 'home';
  // The edge of a hunk is a neighbour only in the line's own file.
  const beside = (hashes: string[], hash: string) => Number(hashes.includes(hash) && (atHome || hash !== ''));
  const neighbours = beside(spot.above, above) + beside(spot.below, below);
  const anchored = spot.anchor === traced.anchor;

  if (isSameCode(traced, spot)) {
    if (atHome && neighbours > 0) return 10 + 2 * neighbours + Number(anchored);
    if (anchored) return 4;
    return wasSeen || (kinship === 'stranger' && neighbours === 0) ? 0 : 4 + 2 * neighbours;
  }
  if (wasSeen || spot.line.kind !== 'added') return 0;
  const alike = similarity(withoutComment(spot.line.text), withoutComment(traced.quote));
  if (atHome && neighbours === 2) return alike >= SIMILAR ? 13 + alike / 2 : 5;
  return alike >= SIMILAR && (kinship !== 'stranger' || neighbours > 0) ? neighbours + alike : 0;
}

function isSameCode({ anchor, around: [, code = ''] }: Trace, spot: Spot): boolean {
  return spot.anchor === anchor || spot.hashes.includes(code);
}

export function withoutComment(text: string): string {
  const code = /^(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^"'])*?(?=\s(?:#|\/\/|-- ))/.exec(text)?.[0];
  return collapseSpace(code?.trim() ? code : text);
}

/** A line of a file's hunks, with the hashes by which it and its neighbours may have been stored. */
interface Spot extends Anchored {
  hashes: string[];
  above: string[];
  below: string[];
}

const spots = new WeakMap<FileChange, Spot[]>();

function spotsOf(file: FileChange): Spot[] {
  const known = spots.get(file);
  if (known) return known;
  const anchored = [...anchorsOf(file).values()];
  // An unchanged line turns into an added one when its file is moved, and back when a rebase takes it in.
  const hashes = anchored.map(({ line: { kind, text } }) =>
    (kind === 'removed' ? [kind] : [kind, kind === 'added' ? 'context' : 'added']).map((as) => hashOf(as, text)),
  );
  const at = (index: number) => hashes[index] ?? [''];
  // With a spread, V8 gives each object a hidden class of its own, at hundreds of bytes a line.
  const made = anchored.map(({ anchor, line }, index) => ({
    anchor,
    line,
    hashes: at(index),
    above: at(index - 1),
    below: at(index + 1),
  }));
  spots.set(file, made);
  return made;
}

function rangeHash(file: FileChange, { side, line, end_line }: Location): string {
  const numbers = Array.from({ length: (end_line ?? line) - line + 1 }, (_, index) => line + index);
  return sha256(JSON.stringify(numbers.map((number) => lineAt(file, side, number)?.text))).slice(0, 8);
}

function hashOf(kind: string, text: string): string {
  return sha256(`${kind} ${collapseSpace(text)}`).slice(0, 8);
}
