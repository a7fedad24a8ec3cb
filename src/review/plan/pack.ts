import { diffArrays } from 'diff';
import type { DiffLine, FileChange } from '../../domain/change.js';
import { sha256 } from '../../domain/hash.js';
import { compareText } from '../../domain/text.js';
import { listFile, listLine } from '../ask/listing.js';
import { stemOf } from '../names.js';
import type { Unit } from '../unit.js';

type Packed = Pick<Unit, 'id' | 'files'>;

/** For source code, on current models. */
export const TYPICAL_BYTES_PER_TOKEN = 3;

/** Matching lines takes time by the square of the edits. */
const MOST_EDITS = 2000;

export function estimateTokens(text: string): number {
  return Buffer.byteLength(text) / TYPICAL_BYTES_PER_TOKEN;
}

/** Every line of `files` lands in exactly one unit, whatever order the files come in. */
export function packFiles(files: readonly FileChange[], budget: number): Packed[] {
  const sorted = files.toSorted((a, b) => compareText(a.path, b.path));
  const huge = new Set(sorted.filter((file) => file.hunks.length > 0 && tokensOf([file]) > budget));
  const bundles = relatedGroups(sorted.filter((file) => !huge.has(file))).flatMap((group) =>
    tokensOf(group) <= budget ? [group] : group.map((file) => [file]),
  );
  return [
    ...pack(bundles, tokensOf, budget).map((packed) => ({ id: nameOf(packed.flat()), files: packed.flat() })),
    ...[...huge].flatMap((file) =>
      slice(file, budget).map((part, index) => ({ id: `${nameOf([file])}-${index + 1}`, files: [part] })),
    ),
  ];
}

function nameOf(files: readonly FileChange[]): string {
  return sha256(JSON.stringify(files.map(({ path }) => path))).slice(0, 8);
}

/** Smaller units in place of one that did not fit the model. One that cannot be divided comes back alone. */
export function divide(unit: Unit): Unit[] {
  // A little over half, or the remainder would make a third unit.
  const parts = packFiles(unit.files, tokensOf(unit.files) * 0.55);
  return parts.map((part, index) => ({ ...unit, ...part, id: `${unit.id}.${index + 1}` }));
}

function tokensOf(files: readonly FileChange[]): number {
  return files.reduce((sum, file) => sum + estimateTokens(listFile(file, '')), 0);
}

/** In path order, so that folders stay together, except that a test or a header joins the file it belongs to. */
function relatedGroups(sorted: readonly FileChange[]): FileChange[][] {
  const subjects = new Map<string, FileChange[]>();
  for (const file of sorted.filter(({ path }) => !COMPANION.test(path))) {
    const stem = stemOf(file.path);
    // A name that several files share, such as "index", relates nothing.
    subjects.set(stem, subjects.has(stem) ? [] : [file]);
  }

  const groups = new Map(sorted.map((file) => [file, [file]]));
  for (const file of sorted.filter(({ path }) => COMPANION.test(path))) {
    const [subject] = subjects.get(stemOf(file.path)) ?? [];
    if (!subject) continue;
    groups.get(subject)?.push(file);
    groups.delete(file);
  }
  return [...groups.values()];
}

const COMPANION = /(^|\/)(tests?|specs?|__tests__)\/|(^|\/)test_|[._-](test|spec)\.|[a-z]Tests?\.|\.(h|hpp|d\.ts)$/;

/** Cuts between hunks where it can, and inside a hunk only when that alone is over budget. */
function slice(file: FileChange, budget: number): FileChange[] {
  const tokensIn = (lines: DiffLine[]) => lines.reduce((sum, line) => sum + estimateTokens(`${listLine(line)}\n`), 0);
  const hunks = file.hunks.flatMap((hunk) => {
    const pieces = editsOf(hunk.lines).flatMap((edit) => (tokensIn(edit) > budget ? paired(edit) : [edit]));
    const bins = pack(pieces, tokensIn, budget);
    return bins.map((bin) => ({ ...hunk, lines: editsOf(bin.flat()).flatMap(sidesOf).flat() }));
  });
  return pack(hunks, ({ lines }) => tokensIn(lines), budget).map((part) => ({ ...file, hunks: part }));
}

/** Each run of changed lines, and each unchanged line by itself. */
function editsOf(lines: readonly DiffLine[]): DiffLine[][] {
  const edits: DiffLine[][] = [];
  for (const [at, line] of lines.entries()) {
    if (line.kind === 'context' || (lines[at - 1]?.kind ?? 'context') === 'context') edits.push([]);
    edits.at(-1)?.push(line);
  }
  return edits;
}

function sidesOf(edit: readonly DiffLine[]): [removed: DiffLine[], others: DiffLine[]] {
  return [edit.filter(({ kind }) => kind === 'removed'), edit.filter(({ kind }) => kind !== 'removed')];
}

/**
 * An edit that no unit can hold, in the smallest pieces that keep old lines with what they became. Lines that differ
 * only in spacing, quotes or case are matched; those between them pair off in proportion.
 */
function paired(edit: readonly DiffLine[]): DiffLine[][] {
  const [before, after] = sidesOf(edit);
  const gist = (lines: DiffLine[]) => lines.map(({ text }) => text.replace(/[\s"';]/g, '').toLowerCase());
  const stretches = [{ removed: 0, added: 0 }];
  const runs = diffArrays(gist(before), gist(after), { maxEditLength: MOST_EDITS });
  for (const { count, added, removed } of runs ?? []) {
    const open = stretches.at(-1);
    if (open && (added || removed)) open[added ? 'added' : 'removed'] += count;
    else stretches.push({ removed: count, added: count }, { removed: 0, added: 0 });
  }
  let [oldAt, newAt] = [0, 0];
  return (runs ? stretches : [{ removed: before.length, added: after.length }]).flatMap(({ removed, added }) => {
    const [old, now] = [before.slice(oldAt, (oldAt += removed)), after.slice(newAt, (newAt += added))];
    const count = Math.max(removed, added);
    const share = (lines: DiffLine[], at: number) =>
      lines.slice(Math.ceil((at * lines.length) / count), Math.ceil(((at + 1) * lines.length) / count));
    return Array.from({ length: count }, (_, at) => [...share(old, at), ...share(now, at)]);
  });
}

/** Fills one bin after another, keeping the order. An item over budget gets a bin to itself. */
function pack<T>(items: readonly T[], sizeOf: (item: T) => number, budget: number): T[][] {
  const bins: T[][] = [];
  let room = -1;
  for (const item of items) {
    const size = sizeOf(item);
    if (size > room) {
      bins.push([]);
      room = budget;
    }
    bins.at(-1)?.push(item);
    room -= size;
  }
  return bins;
}
