/** Controls, format characters (bidirectional and zero-width ones among them), line separators and lone surrogates. */
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Cs}]/gu;

const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Persian and the Indic scripts need joiners to spell their words. */
const SPELLING = /[\p{L}\p{M}](?<=[\u0600-\u0DFF])[\u200C\u200D]$/u;

/** Spells out every character that would act on a display instead of showing on it. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, (character, at: number) =>
    SPELLING.test(text.slice(Math.max(0, at - 1), at + 1))
      ? character
      : (SHORT_ESCAPES[character] ?? unicodeEscape(character)),
  );
}

/**
 * Makes untrusted text safe for one line of a terminal or a runner's log. A runner obeys `::command::` at the start
 * of a line, even an indented one, and `##[command]` anywhere: so wrap first, then pass each line through here.
 */
export function inertLine(text: string): string {
  return visible(text)
    .replace(/^(\s*)::/, '$1:\\:')
    .replaceAll('##[', '##\\[');
}

/** An inert line that keeps its tabs, which are common in code and cannot act on a terminal. */
export function inertCode(line: string): string {
  return line.split('\t').map(inertLine).join('\t');
}

/** JSON that parses to the same value and is as safe to print as an inert line. */
export function inertJson(value: unknown, indent?: number): string {
  // Line feeds inside strings are already escaped, so those that remain are layout.
  return JSON.stringify(value, null, indent)
    .replace(INVISIBLE, (character) => (character === '\n' ? character : unicodeEscape(character)))
    .replaceAll('##[', `##${unicodeEscape('[')}`);
}

function unicodeEscape(character: string): string {
  return character
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');
}
