import { linesOf, type FileChange } from '../../domain/change.js';
import type { Detection } from '../../review/ports/detectors.js';

const CONTROL = /[\u202A-\u202E\u2066-\u2069]/;
const CONTROLS = new RegExp(CONTROL, 'g');
const OVERRIDE = /[\u202D\u202E]/;
const RIGHT_TO_LEFT_OVERRIDE_OF_LATIN = /\u202E[^\u202C\u202EA-Za-z]*[A-Za-z]/;
const RIGHT_TO_LEFT_LETTER = /[\u05D0-\u05EA\u0620-\u064A\u066E-\u06D3\u0710-\u07B1\uFB1D-\uFDFF\uFE70-\uFEFC]/;
const PROSE_OR_TRANSLATION =
  /\.(?:md|rst|txt|adoc|pot?|xlf|xliff|arb|ftl|strings|resx|srt|vtt)$|(?:^|\/)(?:locales?|i18n|l10n|lang|translations?|values-[\w-]+)\/.*\.(?:json|ya?ml|xml|properties)$/i;

const POP_EMBEDDING = '\u202C';
const POP_ISOLATE = '\u2069';

/** Characters that make a line display in another order than it is compiled in. */
export function findBidiControls(file: FileChange): Detection[] {
  const prose = PROSE_OR_TRANSLATION.test(file.path);
  return linesOf(file).flatMap((line) => {
    if (line.kind !== 'added') return [];
    const control = CONTROL.exec(line.text)?.[0];
    if (control === undefined || isTypography(line.text, prose)) return [];
    const name = `U+${control.charCodeAt(0).toString(16).toUpperCase()}`;
    return {
      code: 'security:bidi-control',
      path: file.path,
      line: line.newLine,
      reason: `The invisible control character ${name} can make this line read differently from how it runs. Remove it, or write it as an escape.`,
      conclusive: false,
    };
  });
}

function isTypography(text: string, prose: boolean): boolean {
  if (prose)
    return !RIGHT_TO_LEFT_OVERRIDE_OF_LATIN.test(text) && (RIGHT_TO_LEFT_LETTER.test(text) || isBalanced(text));
  // In code, a pair must close inside the string or comment that it opens in.
  return RIGHT_TO_LEFT_LETTER.test(text) && !OVERRIDE.test(text) && text.split(/["'`]|\/[/*]|\*\/|#/).every(isBalanced);
}

function isBalanced(text: string): boolean {
  const expected: string[] = [];
  for (const [control] of text.matchAll(CONTROLS)) {
    if (control !== POP_EMBEDDING && control !== POP_ISOLATE) {
      expected.push(control < '\u2066' ? POP_EMBEDDING : POP_ISOLATE);
    } else if (expected.pop() !== control) return false;
  }
  return expected.length === 0;
}
