import { lineAt, linesOf, positionOf, type DiffLine } from '../domain/change.js';
import type { Location } from '../domain/finding.js';
import type { Claim, Ruling } from './claim.js';
import type { Unit } from './plan/pack.js';

/** The unit with each file's lines counted from 1, so that it is the same wherever a rebase has moved them. */
export function renumbered(unit: Unit): Unit {
  const files = unit.files.map((file) => {
    let count = 0;
    const next = (line: DiffLine): DiffLine => {
      count += 1;
      if (line.kind === 'added') return { ...line, newLine: count };
      return line.kind === 'removed' ? { ...line, oldLine: count } : { ...line, oldLine: count, newLine: count };
    };
    return { ...file, hunks: file.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(next) })) };
  });
  return { ...unit, files };
}

/** `from` and `to` show the same lines under different numbers. */
export function movedClaim(claim: Claim, from: Unit, to: Unit): Claim {
  return { ...claim, unit: to.id, location: moved(claim.location, from, to) };
}

export function movedRuling(ruling: Ruling, from: Unit, to: Unit): Ruling {
  const claim = movedClaim(ruling.claim, from, to);
  if (ruling.fate !== 'finding') return { ...ruling, claim };
  return { ...ruling, claim, also_at: ruling.also_at.map((location) => moved(location, from, to)) };
}

function moved(location: Location, from: Unit, to: Unit): Location {
  const [before, after] = [from, to].map(({ files }) => files.find(({ path }) => path === location.file));
  const numberNow = (number: number) => {
    const line = before && lineAt(before, location.side, number);
    const same = line && after && linesOf(after)[linesOf(before).indexOf(line)];
    if (!same) throw new Error(`${location.file}:${number} is not a line of its unit`);
    return positionOf(same).line;
  };
  const { line, end_line } = location;
  return { ...location, line: numberNow(line), end_line: end_line === null ? null : numberNow(end_line) };
}
