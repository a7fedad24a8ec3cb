import { linesOf, type DiffLine } from '../domain/change.js';
import { MASK } from '../domain/defect-code.js';
import type { Edit, Finding, Location } from '../domain/finding.js';
import { overlap } from '../domain/fix.js';
import type { RepositoryView } from './ask/repository-view.js';
import type { Terms } from './decide.js';
import type { Detectors, Redactor } from './ports/detectors.js';
import type { PreparedFile } from './prepare/prepare.js';

export type Fix = Pick<Finding, 'edits' | 'edits_checked' | 'fix' | 'fix_checked'>;

export interface FixContext {
  files: readonly PreparedFile[];
  view: RepositoryView | null;
  terms: Terms;
  detectors: Detectors;
  redactor: Redactor;
}

const NO_FIX: Fix = { edits: [], edits_checked: false, fix: null, fix_checked: false };

const MOST_EDITS = 10;
const MOST_CHARS = 4000;

/** A number that is off by no more than this tells apart passages that read the same. */
const NEAR = 2;

/** Holds proposed edits against the head. They are kept all together or not at all. */
export async function checkFix(proposed: readonly Edit[], cited: Location, context: FixContext): Promise<Fix> {
  if (proposed.length > MOST_EDITS || proposed.flatMap(({ added }) => added).join('\n').length > MOST_CHARS)
    return NO_FIX;
  const edits: Edit[] = [];
  for (const proposal of proposed) {
    const edit = (await mayWrite(proposal, context)) && place(proposal, await headLines(proposal.file, context));
    if (!edit || edits.some((other) => overlap(edit, other))) return NO_FIX;
    edits.push(edit);
  }
  if (edits.length === 0) return NO_FIX;

  const edits_checked = await context.detectors.isSoundFix(edits);
  const fix = inPlaceOf(cited, edits, await headLines(cited.file, context));
  return { edits, edits_checked, fix, fix_checked: edits_checked && fix !== null };
}

/** Text that holds a mask, or needs one, would write the mask into the code. */
async function mayWrite({ file, added }: Edit, { terms, redactor }: FixContext): Promise<boolean> {
  const { ignored, mode } = terms.scopeOf(file);
  const text = added.join('\n');
  return !ignored && mode !== 'off' && !text.includes(MASK) && (await redactor.text(text, file)) === text;
}

/** The masked lines of a file by their numbers: all of them, or those that the diff shows if there is no tree. */
async function headLines(path: string, { view, files }: FixContext): Promise<Map<number, string>> {
  const shown = files.filter(({ file }) => file.path === path).flatMap(({ masked }) => linesOf(masked));
  const lines: DiffLine[] = [...((await view?.linesOf(path)) ?? []), ...shown];
  return new Map(lines.flatMap((line) => (line.kind === 'removed' ? [] : [[line.newLine, line.text]])));
}

/** As with a citation, the text is the evidence and the number only a hint. */
function place(edit: Edit, lines: ReadonlyMap<number, string>): Edit | null {
  const length = edit.removed.length || edit.end_line - edit.line + 1;
  const fits = (start: number) =>
    edit.removed.every((text, index) => lines.get(start + index)?.trimEnd() === text.trimEnd());
  const starts = edit.removed.length === 0 ? [edit.line] : [...lines.keys()].filter(fits);
  const [line] =
    [0, NEAR, Infinity]
      .map((distance) => starts.filter((start) => Math.abs(start - edit.line) <= distance))
      .find((near) => near.length === 1) ?? [];
  const removed = line === undefined ? null : between(lines, line, line + length - 1);
  return line !== undefined && removed ? { ...edit, line, end_line: line + length - 1, removed } : null;
}

/** A single edit within the cited lines, as the text that replaces all of them. */
function inPlaceOf(cited: Location, [edit, ...others]: Edit[], lines: ReadonlyMap<number, string>): string | null {
  const last = cited.end_line ?? cited.line;
  if (!edit || others.length > 0 || cited.side === 'old' || edit.file !== cited.file) return null;
  if (edit.line < cited.line || edit.end_line > last) return null;
  const [above, below] = [between(lines, cited.line, edit.line - 1), between(lines, edit.end_line + 1, last)];
  const whole = above && below && [...above, ...edit.added, ...below];
  if (!whole || whole.some((text) => text.includes(MASK))) return null;
  // A final line ending adds no line, so a last line that is empty needs one more.
  return whole.join('\n') + (whole.at(-1) === '' ? '\n' : '');
}

function between(lines: ReadonlyMap<number, string>, from: number, to: number): string[] | null {
  const found = Array.from({ length: to - from + 1 }, (_, index) => lines.get(from + index));
  return found.every((text) => text !== undefined) ? found : null;
}
