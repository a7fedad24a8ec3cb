import { InputError } from '../domain/errors.js';
import { clip } from '../domain/text.js';
import type { Cursor } from './cursor.js';

const MAKE_AGAIN = 'Make it again with `git diff BASE...HEAD > change.diff`.';

export function cutShort(): InputError {
  return new InputError(`The diff is cut short: it ends in the middle of a file. ${MAKE_AGAIN}`);
}

export function unfinishedLine(): InputError {
  return new InputError(`The diff is cut short in its last line. ${MAKE_AGAIN}`);
}

export function damaged(line: number, cause: string): InputError {
  return new InputError(`The diff is damaged at line ${line}: ${cause}. ${MAKE_AGAIN}`);
}

export function wordDiff(): InputError {
  return new InputError(
    'A hunk marks no whole line as changed, as in a word diff. Make the diff without --word-diff or --color-words.',
  );
}

/** The patches of a series cannot be made into one change. */
export class MisfitError extends InputError {
  constructor(path: string) {
    super(
      `The patches to ${JSON.stringify(clip(path, 200))} do not fit together: one is missing, repeated or out of order. ` +
        'Review the whole range as one diff: `git diff BASE...HEAD`.',
    );
  }
}

/** Refuses a section in a format that cannot be read, even among readable ones, so that it is never dropped. */
export function refuseOtherFormats(cursor: Cursor): void {
  const line = cursor.peek() ?? '';
  if (/^(?:diff --cc |diff --combined |@@@ -\d|\* Unmerged path )/.test(line)) {
    throw new InputError(
      'This is the combined diff of a merge. Compare with one parent: `git diff MERGE^ MERGE`, after resolving any conflicts.',
    );
  }
  if (/^\*{15}(?: |$)/.test(line) && /^\*\*\* \d/.test(cursor.peek(1) ?? '')) throw notUnified('a context-format diff');
  if (/^\d{1,9}(?:,\d{1,9})?[acd]\d{1,9}(?:,\d{1,9})?$/.test(line) && /^[<>]/.test(cursor.peek(1) ?? '')) {
    throw notUnified('a normal-format diff');
  }
  if (line.startsWith('@@ -'))
    throw damaged(cursor.lineNumber, 'this hunk has no `---` and `+++` lines to name its file');
}

/** Says what the input is, given that no changed file was found in it. */
export function notADiff(lines: string[]): InputError {
  const sample = lines
    .filter((line) => line.trim() !== '')
    .slice(0, 500)
    .map((line) => line.slice(0, 300));
  const some = (pattern: RegExp): boolean => sample.some((line) => pattern.test(line));
  if (sample.length === 0) {
    return new InputError('The diff is empty. Check the range; staged changes need `git diff HEAD`.');
  }
  if (some(/\0/)) return new InputError('The input is binary, not a diff. If it is compressed, unpack it first.');
  if (some(/\S +\| +(?:\d+(?: [+-]+)?$|Bin )|^ ?\d+ files? changed|^[\d-]+\t[\d-]+\t/)) {
    return new InputError('The input holds only statistics, not the changed lines. Make the diff without --stat.');
  }
  if (some(/\t *[|<>](?:\t|$)| {3}[|<>](?: {2}|$)/)) return notUnified('a side-by-side diff');
  if (some(/^commit [0-9a-f]{7}/)) return new InputError('The input is a log with no patches. Add -p to `git log`.');
  if (sample.every((line) => /^(?::\d{6} |[ACDMRT]\d*\t|\S+$)/.test(line)) && some(/\w[./]\w/)) {
    return new InputError(
      'The input holds only file names, not the changed lines. Make the diff without --name-only, --name-status or --raw.',
    );
  }
  return new InputError(
    `The input is not a diff: no line names a changed file. ${MAKE_AGAIN} To review the edits to one file, give --path.`,
  );
}

function notUnified(format: string): InputError {
  return new InputError(`This is ${format}. Make a unified one, with \`diff -u\` or \`git diff\`.`);
}
