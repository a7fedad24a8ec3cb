import type { Node } from 'web-tree-sitter';
import { encloses, harmless, nodeOf, operands, shapeOf, type Call, type Language, type Term } from './language.js';
import { appendedBy } from './text-calls.js';

export interface Write {
  node: Node;
  target: Node;
  /** Null for a declaration without one. */
  value: Term | null;
  /** `appends` is `+=`; `mutates` is a builder's method. */
  effect: 'replaces' | 'appends' | 'mutates';
}

/** What a name may hold where it is used. */
export interface Binding {
  /** In source order. */
  writes: Write[];
  /** The function or file that holds them. */
  scope: Node;
  /** `settled` when a write always comes first; otherwise the value may be a parameter's, or come from elsewhere. */
  origin: 'settled' | 'number' | 'parameter' | 'elsewhere';
}

const NUMERIC_TYPE =
  /^:?\s*&?(?:u?int\d*|long|short|double|float\d*|bool|boolean|Integer|Long|UUID|Uuid|Guid|decimal|number|[iuf](?:\d+|size))$/;
const PART_OF_STATEMENT = /declarat|^(?:expression|export)_statement$|_spec|^range_clause$/;
const DEEPEST = 200;
const LONGEST_NAME = 100;

/** Follows names back to their assignments, within one tree. */
export class Variables {
  private readonly writes = new Map<string, Write[]>();
  private readonly ancestry = new Map<number, Node[]>();

  constructor(
    private readonly root: Node,
    private readonly language: Language,
    calls: Call[],
  ) {
    const assigned = root.descendantsOfType(Object.keys(language.assignments)).flatMap((node) => this.assigned(node));
    const writes = [...assigned, ...this.mutations(calls)].sort((a, b) => endOf(a) - endOf(b));
    for (const write of writes) {
      const name = write.target.text.slice(0, LONGEST_NAME).replace(/^&/, '');
      const known = this.writes.get(name);
      if (known) known.push(write);
      else this.writes.set(name, [write]);
    }
  }

  bindingOf(name: string, use: Node): Binding {
    const all = this.writes.get(name) ?? [];
    for (const [depth, scope] of this.scopesOf(use).entries()) {
      const own = all.filter((write) => this.belongsTo(scope, write));
      const earlier = own.filter((write) => endOf(write) <= use.startIndex);
      // A function may run after the statements that follow it.
      const writes = depth > 0 && earlier.length === 0 ? own : earlier;
      const last = writes.findLastIndex((write) => write.effect === 'replaces' && this.alwaysPrecedes(write, use));
      if (last >= 0) return { writes: writes.slice(last), scope, origin: 'settled' };
      const parameter = parameterOf(scope, name);
      if (parameter) return { writes, scope, origin: isNumeric(parameter) ? 'number' : 'parameter' };
      if (writes.length > 0) return { writes, scope, origin: 'elsewhere' };
    }
    return { writes: [], scope: this.root, origin: 'elsewhere' };
  }

  /** Innermost first. */
  ancestorsOf(node: Node): Node[] {
    const known = this.ancestry.get(node.id);
    if (known) return known;
    const ancestors: Node[] = [];
    let next: Node | null = this.root;
    for (; next && next.id !== node.id && ancestors.length < DEEPEST; next = next.childWithDescendant(node)) {
      ancestors.unshift(next);
    }
    this.ancestry.set(node.id, ancestors);
    return ancestors;
  }

  private scopesOf(node: Node): Node[] {
    return [...this.ancestorsOf(node).filter(({ type }) => this.language.functions.includes(type)), this.root];
  }

  /** A callback may add to a local of the function around it. */
  private belongsTo(scope: Node, write: Write): boolean {
    if (!encloses(scope, write.node)) return false;
    return (write.effect !== 'replaces' && scope.id !== this.root.id) || this.scopesOf(write.node)[0]?.id === scope.id;
  }

  private alwaysPrecedes(write: Write, use: Node): boolean {
    const block = this.ancestorsOf(write.node).find(({ type }) => !PART_OF_STATEMENT.test(type));
    return block !== undefined && encloses(block, use);
  }

  private assigned(node: Node): Write[] {
    const way = this.language.assignments[node.type];
    const holdsNumber = isNumeric(node) || (node.type === 'variable_declarator' && isNumeric(node.parent));
    if (typeof way === 'function') {
      const write = way(node);
      return write ? [{ node, ...write, ...(holdsNumber && { value: harmless(write.target) }) }] : [];
    }
    const [targetField = '', valueField = ''] = way ?? [];
    const listed = (field: string) =>
      node.childrenForFieldName(field).flatMap((child) => (/_list$/.test(child.type) ? operands(child) : child));
    const values = listed(valueField);
    const operator = node.childForFieldName('operator')?.type ?? '=';
    const effect = ['=', 'in', 'of'].includes(operator) ? 'replaces' : 'appends';
    return listed(targetField).map((target, index) => {
      const value = holdsNumber ? harmless(target) : (values[index] ?? values[0] ?? null);
      return { node, target, value, effect };
    });
  }

  /** `calls` come outermost first, so in reverse each link of `a.append(b).append(c)` finds its receiver's target. */
  private mutations(calls: Call[]): Write[] {
    const targets = new Map<number, Node>();
    return calls.toReversed().flatMap((call) => {
      const appended = appendedBy(call);
      if (!appended) return [];
      const receiver = shapeOf(appended.target, this.language).node;
      const target = targets.get(receiver.id) ?? receiver;
      targets.set(call.node.id, target);
      return { node: call.node, target, value: appended.value, effect: 'mutates' };
    });
  }
}

function endOf({ value, target }: Write): number {
  return (value ? nodeOf(value) : target).endIndex;
}

function parameterOf(scope: Node, name: string): Node | undefined {
  const single = scope.childForFieldName('parameter');
  const parameters = single ? [single] : operands(scope.childForFieldName('parameters'));
  return parameters.find((parameter) => parameter.text.split(/[^\w$]+/).includes(name));
}

function isNumeric(declaration: Node | null): boolean {
  return NUMERIC_TYPE.test(declaration?.childForFieldName('type')?.text ?? '');
}
