import type { Node } from 'web-tree-sitter';

/** What a dangerous call does with its argument. */
export type SinkKind =
  /** Runs a whole SQL statement. */
  | 'statement'
  /** Adds a piece of SQL to a query, as `where` does. */
  | 'clause'
  /** Hands one string to a shell. */
  | 'command'
  /** Starts a program from words, which is a shell only in `sh -c SCRIPT`. */
  | 'words'
  | 'code'
  /** Rebuilds arbitrary objects from its argument. */
  | 'data'
  /** Rebuilds arbitrary objects from its receiver. */
  | 'stream'
  | 'digest'
  /** Connects without checking the certificate. */
  | 'connection';

export interface Sink {
  kind: SinkKind;
  /** Names of functions, methods or constructors, separated by spaces. */
  methods: string;
  /** Must match the receiver, or the expression that it was assigned from. A bare call's receiver is empty. */
  on?: RegExp;
  /** Must match one of the arguments. */
  when?: RegExp;
  /** Must match none of them. */
  unless?: RegExp;
  /** Holds only when no second word follows the first: with one, no shell is involved. */
  alone?: true;
  /** Which argument is dangerous, where it is not the first. Negative counts from the end. */
  argument?: number;
}

/** All that the shared engine knows of one language. */
export interface Language {
  /** The grammar for each file extension. */
  grammars: Record<string, string>;
  /** How to read each type of expression. Any other type is opaque. */
  shapes: Record<string, (node: Node) => Shape>;
  /** The types among them that can be calls. */
  calls: string[];
  /** Types that bind a name, with the fields of the target and the value, or a way to find the two. */
  assignments: Record<string, [target: string, value: string] | ((node: Node) => Assigned | null)>;
  /** Types that have parameters and locals. */
  functions: string[];
  sinks: Sink[];
  /** Settings that turn TLS verification off. The last character of a match must be code, not string or comment. */
  tlsOff: RegExp;
  hunks: {
    lineComment: string;
    /** Strings and comments that can span lines. */
    spans: [open: string, close: string][];
    /** What to put before a `}` that the hunk never opened. */
    block: string;
    /** Other constructs that a hunk may begin inside. */
    frames: string[];
    /** What a file of this language opens with, where the hunk needs it. */
    opening?: (hunk: string) => string;
  };
}

export interface Assigned {
  target: Node;
  value: Term | null;
  effect: 'replaces' | 'appends';
}

export interface Call {
  kind: 'call';
  node: Node;
  receiver: Node | null;
  method: string;
  /** Where the method is named, which in a chain is below the call's first row. */
  row: number;
  args: Term[];
}

/** One level of an expression, in terms that all languages share. */
export type Shape =
  | Call
  | { kind: 'literal'; node: Node }
  /** Not a constant, but it cannot carry syntax: a number, or text that was quoted. */
  | { kind: 'harmless'; node: Node }
  /** A variable, or any other expression that is known only by its text. */
  | { kind: 'named'; node: Node; name: string }
  /** `joined` is all its parts as one text, `either` is one of them, and `list` keeps them apart. */
  | { kind: 'joined' | 'either' | 'list'; node: Node; parts: Term[] };

export type Term = Node | Shape;

export function shapeOf(term: Term, language: Language): Shape {
  return 'kind' in term ? term : (language.shapes[term.type] ?? named)(term);
}

export function nodeOf(term: Term): Node {
  return 'kind' in term ? term.node : term;
}

/** Named children, without comments. */
export function operands(node: Node | null | undefined): Node[] {
  return node?.namedChildren.filter((child) => !child.isExtra) ?? [];
}

export function encloses(outer: Node, inner: Node): boolean {
  return outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;
}

export const literal = (node: Node): Shape => ({ kind: 'literal', node });
export const harmless = (node: Node): Shape => ({ kind: 'harmless', node });
export const named = (node: Node): Shape => ({ kind: 'named', node, name: node.text });
export const joined = (node: Node): Shape => ({ kind: 'joined', node, parts: operands(node) });
export const list = (node: Node): Shape => ({ kind: 'list', node, parts: operands(node) });

/** The value of one of these fields, or of the operands at these positions. */
export function either(...places: (string | number)[]): (node: Node) => Shape {
  return (node) => {
    const parts = places.flatMap(
      (place) => (typeof place === 'string' ? node.childForFieldName(place) : operands(node).at(place)) ?? [],
    );
    return parts.length > 0 ? { kind: 'either', node, parts } : named(node);
  };
}

/** Gives each of the space-separated node types the same reading. */
export function each(types: string, read: (node: Node) => Shape): Language['shapes'] {
  return Object.fromEntries(types.split(' ').map((type) => [type, read]));
}

/** `callee` is the called expression: a plain name, or a receiver followed by a name. */
export function call(node: Node, callee: Node | null, args: Term[]): Call {
  const [first, ...rest] = operands(callee);
  const name = rest.at(-1);
  return first && name ? methodCall(node, first, name, args) : methodCall(node, null, callee, args);
}

export function methodCall(node: Node, receiver: Node | null, name: Node | null, args: Term[]): Call {
  return { kind: 'call', node, receiver, method: name?.text ?? '', row: (name ?? node).startPosition.row, args };
}

/** The usual call: a `function` field and an `arguments` field. */
export function functionCall(node: Node): Call {
  return call(node, node.childForFieldName('function'), operands(node.childForFieldName('arguments')));
}

export function binary(node: Node): Shape {
  const [left, right] = [node.childForFieldName('left'), node.childForFieldName('right')];
  if (!left || !right) return named(node);
  switch (node.childForFieldName('operator')?.type) {
    case '+':
      return /^[\w.]{1,100} *\+ *\d+$/.test(node.text) ? harmless(node) : joined(node);
    case '%':
      return {
        ...methodCall(node, left, null, /^(?:tuple|array)$/.test(right.type) ? operands(right) : [right]),
        method: 'format',
      };
    case '<<':
      return { ...methodCall(node, left, null, [right]), method: 'append' };
    case '*':
      return { kind: 'either', node, parts: [left, harmless(right)] };
    case '||':
    case '??':
    case 'or':
      return either('left', 'right')(node);
    case '&&':
    case 'and':
      return { kind: 'either', node, parts: [harmless(left), right] };
    default:
      return harmless(node);
  }
}
