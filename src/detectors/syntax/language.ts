import type { Node } from 'web-tree-sitter';
import type { Shape } from './shape.js';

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
  /** Types that bind a name, with the fields of the target and the value. */
  assignments: Record<string, [target: string, value: string]>;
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
  };
}
