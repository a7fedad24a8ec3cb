import { lineAt, linesOf, positionOf, type DiffLine, type Side } from '../../domain/change.js';
import type { Listed } from '../../domain/finding.js';
import { labelOf, visible } from '../ask/listing.js';
import { RepositoryView } from '../ask/repository-view.js';
import { pathsOf, type Unit } from '../unit.js';

interface Citation {
  file: string;
  side: Side;
  line: number;
  end_line: number | null;
  quote: string;
}

type Grounding = Pick<Listed, 'location' | 'quote' | 'placement'> | { problem: string };

/** Part of a line is a fair quote only if it is long enough to show that the line was read. */
const SHORTEST_PARTIAL_QUOTE = 8;

/** A number that is off by no more than this tells apart lines that read the same. */
const NEAR = 2;

/**
 * Finds the line that a citation means. The quote is the evidence and the number only a hint, so a citation stands
 * wherever its quote identifies one line: in the unit, or in the rest of the file as it is after the change.
 */
export async function ground(citation: Citation, unit: Unit, view: RepositoryView | null): Promise<Grounding> {
  const path = pathCited(citation.file, unit);
  const shown = unit.files.map((file) => linesOf(file).map((line) => ({ path: file.path, line })));
  const inFile = shown[pathsOf(unit).indexOf(path)] ?? [];
  const quoted = quoteTest(citation.quote);
  const within =
    (distance: number) =>
    ({ line }: Spot) =>
      positionOf(line).side === citation.side && Math.abs(positionOf(line).line - citation.line) <= distance;

  let [found] = inFile.filter(within(0)).filter(({ line }) => quoted(line) > 0);
  const whole = found ? [] : ((await view?.linesOf(path)) ?? []).map((line) => ({ path, line }));
  const choices = [whole.filter(within(0)), inFile.filter(within(NEAR)), inFile, whole.filter(within(NEAR)), whole];
  for (const spots of [...choices, shown.flat()]) found ??= onlyMatch(spots, quoted);
  if (!found) return { problem: problemOf(citation, inFile.length > 0 || whole.length > 0, unit) };

  const { side, line } = positionOf(found.line);
  const file =
    unit.files.find((part) => part.path === found.path && lineAt(part, side, line)) ?? view?.changeOf(found.path);
  const placement = file && lineAt(file, side, line) ? 'diff' : 'file';
  // A wrong end cannot change the verdict, so it is dropped rather than asked for again.
  const end = line + (citation.end_line ?? citation.line) - citation.line;
  const end_line = end > line && file && placement === 'diff' && lineAt(file, side, end) ? end : null;
  return { location: { file: found.path, line, end_line, side }, quote: found.line.text, placement };
}

/** A file is cited by its label, or by its path. */
export function pathCited(given: string, unit: Unit): string {
  const name = given.trim().replace(/^(["`])(.*)\1$/, '$2');
  const file = unit.files.find((_, index) => labelOf(index) === name.toUpperCase());
  return file?.path ?? name.replace(/^\.\//, '');
}

interface Spot {
  path: string;
  line: DiffLine;
}

/** Gives 2 for a line that the quote is all of, 1 for one that it is part of, and otherwise 0. Spacing is ignored, and so is how accents are stored. */
function quoteTest(quote: string): (line: DiffLine) => number {
  const squeezed = (text: string) => visible(text.normalize()).replace(/\s/g, '');
  const [first = ''] = quote
    .replace(/^\s*```\w*\r?\n/, '')
    .trim()
    .split(/\r?\n/, 1);
  const bare = first.replace(/^(`+)(.*)\1$/, '$2');
  const forms = [first, bare, bare.replace(/^[+-]/, ''), bare.replace(/^[+-]?\d+(?:\s|$)/, '')].map(squeezed);
  return (line) => {
    const text = squeezed(line.text);
    if (forms.includes(text)) return 2;
    return Number(forms.some((form) => form.length >= SHORTEST_PARTIAL_QUOTE && text.includes(form)));
  };
}

function onlyMatch(spots: readonly Spot[], quoted: (line: DiffLine) => number): Spot | undefined {
  const scored = spots.filter(({ line }) => line.text.trim() !== '').map((spot) => ({ spot, fit: quoted(spot.line) }));
  const best = [2, 1].map((fit) => scored.filter((entry) => entry.fit === fit)).find(({ length }) => length > 0);
  return best?.length === 1 ? best[0]?.spot : undefined;
}

function problemOf({ side, line }: Citation, isFile: boolean, unit: Unit): string {
  return isFile
    ? `the quote is not the text of ${side} line ${line}, and identifies no other line of that file`
    : `"file" must be a label from F1 to ${labelOf(unit.files.length - 1)}, or a path in the repository`;
}
