import type { Node } from 'web-tree-sitter';
import { nodeOf, shapeOf, type Shape, type Term } from './language.js';
import type { Program } from './program.js';
import { resultOf } from './text-calls.js';
import type { Binding, Write } from './variables.js';

/** A part of a value that the code does not fix. */
export interface Hole {
  name: string;
  /** The variables that carry it, unchanged, to where it is joined. */
  aliases: string[];
  /** The end of the constant text before it. */
  after: string;
  /** The rows where it is joined to other text, innermost first. Empty when it is the whole value. */
  splices: number[];
}

/** What an expression is made of. With no holes it is harmless; with spliced holes it is built; else opaque. */
export interface Trace {
  /** Its constant parts. */
  text: string;
  holes: Hole[];
  /** Every variable and opaque expression that it passes through. */
  names: string[];
  /** The variables that it is read from, if it is nothing but literals; otherwise null. */
  constantThrough: { name: string; use: Node; binding: Binding }[] | null;
}

interface Step {
  term: Term;
  splices: number[];
  aliases: string[];
  /** Below a name that is constant by convention. */
  trusted: boolean;
}

const MOST_REMEMBERED = 8;
const LONGEST_NAME = 300;

/** Constants by convention, the program's own location, and values whose name says that they were made safe. */
const TRUSTED_NAME =
  /(?:^|[.:])_*[A-Z][A-Z\d_]+$|^__\w+__$|^(?:sys\.executable|process\.(?:execPath|pid))$|\.(?:length|len\(\))$|[pP]lace_?[hH]olders?|(?<![uU]n)(?:[qQ]uoted|[eE]scaped|[sS]anitized)/;

/** Walks from an expression to its sources with a stack of its own, so no depth of nesting overflows. */
export function trace(start: Term, program: Program): Trace {
  const { language, variables } = program;
  const result: Trace = { text: '', holes: [], names: [], constantThrough: [] };
  const followed = new Set<Write>();
  const pending: Step[] = [{ term: start, splices: [], aliases: [], trusted: false }];
  let latestText = '';

  function follow({ name: fullName, node }: Shape & { kind: 'named' }, step: Step): Step[] {
    const name = fullName.slice(0, LONGEST_NAME);
    const binding = variables.bindingOf(name, node);
    const { writes, origin } = binding;
    const trusted = step.trusted || origin === 'number' || TRUSTED_NAME.test(name);
    const isOpen = origin === 'parameter' || (origin === 'elsewhere' && !writes.some((w) => w.effect === 'replaces'));
    const appended = writes.find((write) => write.effect !== 'replaces');
    const splicesOf = (write: Write) => (appended ? splice(write.value ?? write.node, step.splices) : step.splices);

    result.names.push(name);
    if (isOpen && !trusted) {
      const splices = appended ? splicesOf(appended) : step.splices;
      result.holes.push({ name, aliases: step.aliases, after: latestText, splices });
    }
    if (origin === 'settled') result.constantThrough?.push({ name, use: node, binding });
    else result.constantThrough = null;

    return writes.flatMap((write) => {
      if (!write.value || followed.has(write)) return [];
      followed.add(write);
      const aliases = write.effect === 'replaces' ? [name, ...step.aliases].slice(0, MOST_REMEMBERED) : [];
      return { term: write.value, splices: splicesOf(write), aliases, trusted };
    });
  }

  function expand(step: Step): Step[] {
    const shape = shapeOf(step.term, language);
    switch (shape.kind) {
      case 'literal':
        result.text += `${shape.node.text} `;
        latestText = (latestText + shape.node.text).slice(-LONGEST_NAME);
        return [];
      case 'harmless':
        result.constantThrough = null;
        return [];
      case 'named':
        return follow(shape, step);
      case 'call':
        return [{ ...step, term: resultOf(shape) }];
      case 'joined':
        return shape.parts.map((term) => ({ ...step, term, splices: splice(term, step.splices), aliases: [] }));
      default:
        return shape.parts.map((term) => ({ ...step, term }));
    }
  }

  for (let step = pending.pop(); step; step = pending.pop()) {
    if (program.isOutOfTime) return { ...result, constantThrough: null };
    for (const next of expand(step).reverse()) pending.push(next);
  }
  return result;
}

function splice(term: Term, outer: number[]): number[] {
  return [...new Set([nodeOf(term).startPosition.row, ...outer])].slice(0, MOST_REMEMBERED);
}
