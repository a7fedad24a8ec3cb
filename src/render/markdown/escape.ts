import { clip, collapseSpace } from '../../domain/text.js';
import { inertCode, visible } from '../inert.js';

/** Also keeps every fence under 80 backticks, past which GitHub's parser sees no code span. */
const MAX_TEXT_CHARS = 1000;
const MAX_URL_CHARS = 2000;

/** GitHub's parser counts a fence up to this length, so a run as long would close any block. */
export const MAX_BACKTICKS = 255;

const WORD_JOINER = '\u2060';
const ZERO_WIDTH_SPACE = '\u200B';

/**
 * Mentions, addresses, math, issue and commit references, URLs and emoji codes. GitHub finds these in the rendered
 * text, where escapes are gone, and leaves them alone only inside code.
 */
const LIVE_WORD = /[@$]|#\d|gh-\d|:\/\/|www\.|:[\w+-]+(?::|$)|\b[\da-f]{7,40}\b/i;

const CODE_SPAN = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)/g;

interface Piece {
  text: string;
  isCode: boolean;
}

/** Untrusted text as one code span. Words longer than `maxWord` may break, or they would stretch a table. */
export function code(text: string, maxWord = MAX_TEXT_CHARS): string {
  return codeSpan(breakable(bounded(text), maxWord));
}

/** Untrusted prose as one line of text. Its own code spans stay code; nothing else in it is markup. */
export function prose(text: string, maxWord = MAX_TEXT_CHARS): string {
  return joinTouchingCode(piecesOf(breakable(bounded(collapseSpace(text)), maxWord)))
    .map((piece) => (piece.isCode ? codeSpan(piece.text) : escapeText(piece.text)))
    .join('')
    .replace(/^[-+=:]/, '\\$&')
    .replace(/^(\d+)([.)])/, '$1\\$2');
}

/** Untrusted lines as a block of code. */
export function codeBlock(lines: readonly string[], language: 'diff' | 'text'): string {
  const tooLong = new RegExp(`\`{${MAX_BACKTICKS - 1},}`, 'g');
  const shown = lines.map((line) => inertCode(line).replace(tooLong, '`…'));
  return fenced(shown.map(withoutMarkers), language);
}

/** The lines exactly as they are, in a fence that none of them can close. */
export function fenced(lines: readonly string[], info = ''): string {
  const runs = lines.join('\n').match(/`+/g) ?? [];
  const fence = '`'.repeat(runs.reduce((longest, run) => Math.max(longest, run.length), 2) + 1);
  return [fence + info, ...lines, fence].join('\n');
}

/** `label` is Markdown. It stands alone unless the URL is a web address of a sane length. */
export function link(label: string, url: string): string {
  if (!/^https?:\/\//i.test(url) || url.length > MAX_URL_CHARS) return label;
  const target = url.replace(/[^\w\-.~:/?#@!$&+,;=%]|&(?=#?\w+;)/gu, percentEncode);
  return `[${label}](${target})`;
}

/** Cells are Markdown. A table is split at pipes before anything else is parsed, even at those inside code. */
export function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

export function tableHead(titles: readonly string[]): string {
  return `${tableRow(titles)}\n${tableRow(titles.map(() => ':--'))}\n`;
}

function bounded(text: string): string {
  return clip(visible(clip(text, MAX_TEXT_CHARS)), MAX_TEXT_CHARS);
}

function breakable(text: string, maxWord: number): string {
  const stretch = new RegExp(`.{${maxWord}}(?=.)`, 'gu');
  return text.replace(/[^ ]+/g, (word) =>
    word.length > maxWord ? word.replace(stretch, `$&${ZERO_WIDTH_SPACE}`) : word,
  );
}

function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  for (const span of text.matchAll(CODE_SPAN)) {
    pieces.push(...wordsOf(text.slice(end, span.index)), { text: span[2] ?? '', isCode: true });
    end = span.index + span[0].length;
  }
  return [...pieces, ...wordsOf(text.slice(end))].filter((piece) => piece.text !== '');
}

function wordsOf(text: string): Piece[] {
  return text.split(/( )/).flatMap((word) => {
    if (!LIVE_WORD.test(word)) return [{ text: word, isCode: false }];
    const [, before = '', core = '', after = ''] = /^([("']*)(.*?)([)"'.,;!?]*)$/.exec(word) ?? [];
    return [before, core, after].map((part, index) => ({ text: part, isCode: index === 1 }));
  });
}

/** The fences of two spans that touch would read as one longer fence. */
function joinTouchingCode(pieces: readonly Piece[]): Piece[] {
  const joined: Piece[] = [];
  for (const piece of pieces) {
    const last = joined.at(-1);
    if (last?.isCode && piece.isCode) last.text += piece.text;
    else joined.push({ ...piece });
  }
  return joined;
}

function escapeText(text: string): string {
  return text.replace(/[\\`*_~[\]#>&]/g, '\\$&').replaceAll('<', '&lt;');
}

/** Markers and runner commands are sought in the source, where code has no escapes, so a joiner breaks them up. */
function withoutMarkers(text: string): string {
  return text.replace(/<(?=!--)|#(?=\[)(?<=##)/g, `$&${WORD_JOINER}`);
}

function codeSpan(text: string): string {
  const content = withoutMarkers(text) || ' ';
  const runs = new Set(content.match(/`+/g));
  let fence = '`';
  while (runs.has(fence)) fence += '`';
  const padding = /^[` ]|[` ]$/.test(content) && /[^ ]/.test(content) ? ' ' : '';
  return `${fence}${padding}${content}${padding}${fence}`;
}

export function percentEncode(character: string): string {
  return [...new TextEncoder().encode(character)]
    .map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`)
    .join('');
}
