import type { Language } from './language.js';

/** `before` is one line that goes above the hunk, and `after` goes below it. */
interface Repair {
  before: string;
  after: string;
}

type HunkSyntax = Language['hunks'];

const CLOSER_OF: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const ONE_LINE_STRING = /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){0,200}'/;

/** Ways to complete a hunk that was cut out of a file, the likeliest first. */
export function* repairsOf(hunk: string, syntax: HunkSyntax): Generator<Repair> {
  const opener = syntax.spans.find((span) => beginsInside(hunk, span))?.[0] ?? '';
  for (const frame of ['', ...syntax.frames]) {
    const { before, after } = balance(`${frame} ${opener}\n${hunk}`, syntax);
    yield { before: `${before}${frame} ${opener}`.trim(), after };
  }
  yield { before: opener, after: '' };
}

function beginsInside(hunk: string, [open, close]: [string, string]): boolean {
  const at = hunk.indexOf(close);
  if (open !== close) {
    const continuesComment = open === '/*' && /^\s*\*(?:\s|$)/.test(hunk);
    return continuesComment || (at >= 0 && !hunk.slice(0, at + 1).includes(open) && endsLine(hunk, at + close.length));
  }
  if (at < 0 || !endsLine(hunk, at + close.length)) return false;
  // The same mark opens and closes, so what precedes it has to tell which this is.
  const preceding = hunk.slice(Math.max(0, at - 200), at);
  if (preceding.trim() === '') return hunk.split(close).length % 2 === 0;
  return !/(?:[=(,:[{+]|\breturn)(?:[ \t]*[\w.]*|\s*[frb]{0,2})$/.test(preceding);
}

function endsLine(text: string, from: number): boolean {
  return /^[ \t]*(?:\n|$|[),;%+]|\.\w+\()/.test(text.slice(from, from + 100));
}

function balance(text: string, { lineComment, spans, block }: HunkSyntax): Repair {
  const spanPatterns = spans.map(([open, close]) => `${escaped(open)}[^]*?(?:${escaped(close)}|$)`);
  const tokens = new RegExp([...spanPatterns, `${lineComment}.*`, ONE_LINE_STRING.source, '[()[\\]{}]'].join('|'), 'g');
  const openerOf: Record<string, string> = { ')': 'f(', ']': '[', '}': block };
  const openers: string[] = [];
  const closers: string[] = [];
  for (const [token] of text.matchAll(tokens)) {
    const unclosed = spans.find(([open, close]) => token.startsWith(open) && !token.slice(open.length).endsWith(close));
    const closer = unclosed?.[1] ?? CLOSER_OF[token];
    const opener = openerOf[token];
    if (closer) closers.push(closer);
    else if (opener && closers.pop() === undefined) openers.push(opener);
  }
  return { before: openers.reverse().join(' '), after: closers.reverse().join('') };
}

function escaped(mark: string): string {
  return mark.replaceAll('*', '\\*');
}
