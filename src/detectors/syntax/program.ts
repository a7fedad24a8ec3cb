import type { Node, Tree } from 'web-tree-sitter';
import type { Excerpt } from '../excerpt.js';
import { repairsOf } from './hunk-repair.js';
import type { Language } from './language.js';
import type { Parse } from './parser.js';
import { encloses, shapeOf, type Call } from './shape.js';
import { Variables } from './variables.js';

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
    return this.excerpt.firstLine + row - 1;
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
