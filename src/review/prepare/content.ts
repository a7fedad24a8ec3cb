import { linesOf, type FileChange } from '../../domain/change.js';
import { isNotebook, LINE_BREAK } from '../../domain/notebook.js';
import { counted } from '../../domain/text.js';
import type { Source } from '../ports/source.js';
import { asCells } from './cells.js';
import { asText, withoutLineEndings } from './compare.js';
import { showsPointer } from './lfs.js';
import { activeContent, withoutEmbedded } from './pictures.js';
import type { SkipPolicy } from './skipped-paths.js';

export interface Coverage {
  /** As it is reviewed, which may be more or less than the diff showed. */
  file: FileChange;
  /** `skipped` is a choice of policy. `unreviewed` should have been read and could not be. */
  status: 'reviewed' | 'skipped' | 'unreviewed';
  reason: string | null;
  /** The file with the lines that `file` leaves out, such as a notebook's outputs. */
  uncut?: FileChange;
}

/** Both are null for a bare diff. */
export interface Sides {
  base: Source | null;
  head: Source | null;
}

/** Nobody writes this much data, or this much of a picture, by hand in one change. */
const BULK_CHARS = { data: 200_000, picture: 20_000 };

const ALLOW = 'to allow it, list it under the setting "ignore"';

export const skipped = (file: FileChange, reason: string): Coverage => ({ file, status: 'skipped', reason });
export const unreviewed = (file: FileChange, reason: string): Coverage => ({ file, status: 'unreviewed', reason });

/** What of a file a reviewer can read, or why there is nothing. An `included` file is never taken for data. */
export async function byContent(
  given: FileChange,
  { base, head }: Sides,
  { paths, lineChars, included }: { paths: SkipPolicy; lineChars: number; included: boolean },
): Promise<Coverage> {
  if (given.content === 'submodule') return skipped(given, 'submodule');
  if (given.content === 'unavailable') return unreviewed(given, 'its changed lines are not in the diff');

  const names = [given.path, given.oldPath ?? given.path];
  const [isAsset, isData] = [names.every(paths.mayBeBinary), !included && names.every(paths.mayBeData)];
  const text = given.content === 'binary' ? (isAsset ? null : await asText(given, base, head)) : given;
  const harmless = isAsset || isData || given.status === 'deleted';
  if (!text) {
    if (harmless) return skipped(given, 'binary');
    if (paths.mayBeBinary(given.path)) return unreviewed(given, 'source turned binary');
    if (paths.isExecutable(given.path)) return unreviewed(given, `an executable or archive cannot be read; ${ALLOW}`);
    const hint = head ? '' : ' (UTF-16 needs --base or --tree)';
    return unreviewed(given, `binary where text is expected${hint}; ${ALLOW}`);
  }
  if (showsPointer(text)) {
    return harmless
      ? skipped(given, 'stored in Git LFS')
      : unreviewed(given, `stored in Git LFS, so its content is not in the diff; ${ALLOW}`);
  }

  let file = withoutLineEndings(text);
  const uncut = file;
  const changed = () => linesOf(file).flatMap(({ kind, text }) => (kind === 'context' ? [] : text));
  // Kaggle saves a whole notebook on one line, so the lines of its cells are what counts.
  const isLong = (text: string) =>
    text.length > lineChars &&
    (text.length > BULK_CHARS.data || text.split(LINE_BREAK).some(({ length }) => length > lineChars));
  const hasLongLine = () => changed().some(isLong);
  const isBulk = (most: number) => hasLongLine() || changed().reduce((sum, { length }) => sum + length, 0) > most;

  if (file.hunks[0] && file.content === 'text' && isNotebook(file.path)) {
    file = await asCells(file, head);
    if (!file.hunks[0]) return skipped(text, "only a notebook's outputs or metadata changed");
  } else if (/\.svg$/i.test(file.path) && isBulk(included ? Infinity : BULK_CHARS.picture)) {
    file = activeContent(withoutEmbedded(file));
    if (!file.hunks[0]) return skipped(text, 'a picture with no active content');
  } else if ((isData || isAsset) && !included && isBulk(BULK_CHARS.data)) return skipped(text, 'data');

  if (hasLongLine()) file = withoutEmbedded(file);
  return hasLongLine()
    ? unreviewed(text, `a line is longer than ${counted(lineChars, 'character')}`)
    : { file, status: 'reviewed', reason: null, ...(file !== uncut && { uncut }) };
}
