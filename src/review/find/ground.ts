import { lineAt, linesOf, positionOf, type DiffLine, type Side } from '../../domain/change.js';
import type { Location } from '../../domain/finding.js';
import { collapseSpace } from '../../domain/text.js';
import { labelOf, visible } from '../ask/listing.js';
import type { Unit } from '../unit.js';

interface Citation {
  file: string;
  side: Side;
  line: number;
  end_line: number | null;
  quote: string;
}

type Grounding = { location: Location; quote: string } | { problem: string };

/** Part of a line is a fair quote only if it is long enough to show that the line was read. */
const SHORTEST_PARTIAL_QUOTE = 8;

/** Accepts a citation only if the unit shows that line on that side, and the quote is of it. */
export function ground(citation: Citation, unit: Unit): Grounding {
  const named = citation.file.trim();
  const file =
    unit.files.find((_, index) => labelOf(index) === named.toUpperCase()) ??
    unit.files.find(({ path }) => path === named);
  if (!file) return { problem: `"file" must be a label from F1 to ${labelOf(unit.files.length - 1)}` };

  const { side, line } = citation;
  const label = labelOf(unit.files.indexOf(file));
  const cited = lineAt(file, side, line);
  if (!cited || !quotes(citation.quote, cited)) {
    const fault = cited
      ? `the quote is not the text of ${side} line ${line} of`
      : `no ${side} line ${line} is shown for`;
    const actual = linesOf(file).find((candidate) => quotes(citation.quote, candidate));
    const hint = actual ? ` (that text is on ${positionOf(actual).side} line ${positionOf(actual).line})` : '';
    return { problem: `${fault} ${label}${hint}` };
  }

  // A wrong end cannot change the verdict, so it is dropped rather than asked for again.
  const end = citation.end_line;
  const end_line = end !== null && end > line && lineAt(file, side, end) ? end : null;
  return { location: { file: file.path, line, end_line, side }, quote: cited.text };
}

function quotes(quote: string, line: DiffLine): boolean {
  const text = collapseSpace(visible(line.text));
  const [first = ''] = quote.trim().split(/\r?\n/, 1);
  const given = collapseSpace(visible(first));
  const withoutGutter = given.replace(new RegExp(`^[+-]?(${positionOf(line).line}(?: |$))? ?`), '');
  return [given, withoutGutter].some(
    (form) => form === text || (form.length >= SHORTEST_PARTIAL_QUOTE && text.includes(form)),
  );
}
