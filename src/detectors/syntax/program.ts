import type { Node, Tree } from 'web-tree-sitter';
import type { Excerpt } from '../excerpt.js';
import { encloses, shapeOf, type Call, type Language } from './language.js';
import type { Parse } from './parser.js';
import { Variables } from './variables.js';

const CLOSER_OF: Record<string, string> = { '(': ')', '[': ']', '{': '}' };
const ONE_LINE_STRING = /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n]){0,200}'/;

/** `before` is one line that goes above the hunk, and `after` goes below it. */
interface Repair {
  before: string;
  after: string;
}

type HunkSyntax = Language['hunks'];

/** A parsed excerpt. Row 0 holds what was put before it to make it parse, so its own rows start at 1. */
export class Program {
  readonly root: Node;
  readonly calls: Call[];
  private readonly errors: Node[];
  private knownVariables: Variables | undefined;

  constructor(
    private readonly tree: Tree,
    readonly excerpt: Excerpt,
    readonly language: Language,
    private readonly deadline: number,
  ) {
    this.root = tree.rootNode;
    this.calls = this.root
      .descendantsOfType(language.calls)
      .map((node) => shapeOf(node, language))
      .filter((shape) => shape.kind === 'call');
    this.errors = errorsIn(tree);
  }

  get variables(): Variables {
    return (this.knownVariables ??= new Variables(this.root, this.language, this.calls));
  }

  get isOutOfTime(): boolean {
    return performance.now() > this.deadline;
  }

  lineOf(row: number): number {
    return this.excerpt.firstLine + (this.excerpt.oneLine ? 0 : row - 1);
  }

  rowOf(line: number): number {
    return line - this.excerpt.firstLine + 1;
  }

  /** Something in the node or beside it is not this language, such as prose from a comment that opened out of sight. */
  isBroken(node: Node, row: number): boolean {
    const isOnRow = (error: Node) => error.startPosition.row === row || error.endPosition.row === row;
    return node.hasError || this.errors.some((error) => isOnRow(error) && !encloses(error, node));
  }

  free(): void {
    this.tree.delete();
  }
}

/** Of all the ways to complete a hunk, keeps the one that leaves least unparsed. Null when time runs out. */
export function parseProgram(excerpt: Excerpt, language: Language, parse: Parse, deadline: number): Program | null {
  const text = excerpt.lines.join('\n');
  let best: { tree: Tree; unparsed: number } | undefined;
  for (const { before, after } of excerpt.whole ? [{ before: '', after: '' }] : repairsOf(text, language.hunks)) {
    const tree = parse(`${before}\n${text}\n${after}\n`, deadline);
    if (!tree) break;
    const unparsed = errorsIn(tree).reduce((sum, error) => sum + error.endIndex - error.startIndex, 0);
    if (best && best.unparsed <= unparsed) {
      tree.delete();
      continue;
    }
    best?.tree.delete();
    best = { tree, unparsed };
    if (unparsed === 0) break;
  }
  return best ? new Program(best.tree, excerpt, language, deadline) : null;
}

function errorsIn({ rootNode }: Tree): Node[] {
  return rootNode.hasError ? rootNode.descendantsOfType('ERROR') : [];
}

/** Ways to complete a hunk that was cut out of a file, the likeliest first. */
function* repairsOf(hunk: string, syntax: HunkSyntax): Generator<Repair> {
  const opener = syntax.spans.find((span) => beginsInside(hunk, span))?.[0] ?? '';
  const opening = syntax.opening?.(hunk) ?? '';
  for (const frame of ['', ...syntax.frames]) {
    const { before, after } = balance(`${frame} ${opener}\n${hunk}`, syntax);
    yield { before: `${opening}${before}${frame} ${opener}`.trim(), after };
  }
  yield { before: opening + opener, after: '' };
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
