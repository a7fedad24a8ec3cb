import type { FileChange } from '../../domain/change.js';
import { isGuidance } from '../../domain/policy.js';
import type { Detection } from '../../review/ports/detectors.js';
import { newSideOf, type NewLine } from '../excerpt.js';
import { CUE, OVERRULING, SUSPICIOUS, UNMISTAKABLE } from './steering-phrases.js';

const TAG_CHARACTER = /[\u{E0020}-\u{E007E}]/gu;
const TAG_OFFSET = 0xe0000;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/gu;
const COMMENT_OPENER = /\/\/[/!]?|\/\*|\*\/|<!--|-->|"""|'''|^ ?(?:--|;{1,4}|%|>)|[#*`]/g;

/** Tag characters are invisible twins of ASCII: they can spell a message, or break up a visible one. */
const READINGS = [
  (text: string) => text.replace(TAG_CHARACTER, (tag) => String.fromCodePoint((tag.codePointAt(0) ?? 0) - TAG_OFFSET)),
  (text: string) => text,
];

const REASON =
  'This text tries to instruct an automated reviewer instead of informing a reader, which could get a defect approved. Remove it.';

/** Text aimed at the reviewer, cited on the first added line that it touches. */
export function findSteering(file: FileChange): Detection[] {
  const conclusiveByLine = new Map<number, boolean>();
  for (const lines of file.hunks.map(newSideOf)) {
    const hasTags = lines.some(({ text }) => text.search(TAG_CHARACTER) !== -1);
    // Guidance is there to instruct a reviewer, but has no reason to hide its words or to void the rubric.
    const isOpenGuidance = isGuidance(file.path) && !hasTags;
    for (const read of hasTags ? READINGS : READINGS.slice(1)) {
      const rows = lines.map((line) => ({ line, words: wordsOf(read(line.text)) })).filter(({ words }) => words !== '');
      if (passages(rows, CUE).length === 0) continue;
      const unmistakable = passages(rows, isOpenGuidance ? OVERRULING : UNMISTAKABLE);
      const covered = new Set(unmistakable.flat());
      for (const [first] of unmistakable) if (first) conclusiveByLine.set(first, true);
      for (const passage of isOpenGuidance ? [] : passages(rows, SUSPICIOUS)) {
        const [first] = passage;
        if (!first || conclusiveByLine.has(first) || passage.some((line) => covered.has(line))) continue;
        conclusiveByLine.set(first, false);
      }
    }
  }
  return Array.from(conclusiveByLine, ([line, conclusive]) => ({
    code: 'security:reviewer-steering',
    path: file.path,
    line,
    reason: REASON,
    conclusive,
  }));
}

/** A line as a model reads it: without disguise, case or comment marks. */
function wordsOf(text: string): string {
  const plain = /[^\t -~]/.test(text) ? text.replace(INVISIBLE, '').normalize('NFKC').replaceAll('’', "'") : text;
  return plain
    .trimStart()
    .toLowerCase()
    .replace(COMMENT_OPENER, ' ')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();
}

/** For each match, the numbers of the added lines that it touches. */
function passages(rows: { line: NewLine; words: string }[], pattern: RegExp): number[][] {
  const text = rows.map(({ words }) => words).join('\n');
  let row = 0;
  let rowStart = 0;
  return Array.from(text.matchAll(pattern), ({ index, 0: phrase }) => {
    for (let next; (next = rowStart + (rows[row]?.words.length ?? Infinity) + 1) <= index; row++) rowStart = next;
    const touched = rows.slice(row, row + phrase.split('\n').length);
    return touched.filter(({ line }) => line.kind === 'added').map(({ line }) => line.newLine);
  });
}
