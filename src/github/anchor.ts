import { numberOn, type Change } from '../domain/change.js';
import type { Location } from '../domain/finding.js';

type DiffSide = 'LEFT' | 'RIGHT';

/** A place in a pull request's diff, as GitHub spells it. */
export interface Anchor {
  path: string;
  line: number;
  side: DiffSide;
  start_line?: number;
  start_side?: DiffSide;
}

/** Null unless one hunk shows every cited line. GitHub refuses a whole review for one anchor that it cannot place. */
export function anchorOf({ file: path, side, line, end_line }: Location, change: Change): Anchor | null {
  const last = end_line ?? line;
  const hunks = change.files.find((file) => file.path === path)?.hunks ?? [];
  const shown = hunks.some(({ lines }) =>
    [line, last].every((number) => lines.some((entry) => numberOn(entry, side) === number)),
  );
  if (!shown || last < line) return null;

  const end = { path, line: last, side: side === 'old' ? 'LEFT' : 'RIGHT' } as const;
  return last === line ? end : { ...end, start_line: line, start_side: end.side };
}
