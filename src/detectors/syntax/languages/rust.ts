import type { Node } from 'web-tree-sitter';
import {
  binary,
  call,
  each,
  either,
  list,
  literal,
  operands,
  type Language,
  type Shape,
  type Term,
} from '../language.js';

/** A macro's arguments are bare tokens, and a template can name variables itself, as in `"{name}"`. */
function macro(node: Node): Shape {
  const groups: Node[][] = [[]];
  for (const token of node.lastNamedChild?.children.slice(1, -1) ?? []) {
    if (token.type === ',') groups.push([]);
    else if (!token.isExtra) groups.at(-1)?.push(token);
  }
  const args = groups.flatMap(macroArgument);
  const invocation = call(node, node.childForFieldName('macro'), args);
  if (invocation.method === 'vec') return { kind: 'list', node, parts: args };
  if (!/^(?:format|write|writeln)$/.test(invocation.method)) return { ...invocation, method: `${invocation.method}!` };

  const template = groups.flat().find((token) => token.type.endsWith('string_literal')) ?? node;
  const labels = new Set(groups.map(([label, sign]) => sign?.type === '=' && label?.text));
  const captured = [...template.text.replaceAll('{{', '').matchAll(/\{([a-z_]\w*)[:}]/gi)]
    .map(([, name = '']) => ({ kind: 'named' as const, node: template, name }))
    .filter(({ name }) => !labels.has(name));
  return { ...invocation, method: invocation.method === 'format' ? 'format' : 'write!', args: [...args, ...captured] };
}

function macroArgument(tokens: Node[]): Term[] {
  const value = tokens.slice(tokens[1]?.type === '=' ? 2 : 0).filter(({ text }) => text !== '&' && text !== 'mut');
  const [first] = value;
  if (!first || value.length === 1) return value;
  return [{ kind: 'named', node: first, name: value.map((token) => token.text).join('') }];
}

function callExpression(node: Node): Shape {
  const callee = node.childForFieldName('function');
  const plain = callee?.type === 'generic_function' ? callee.childForFieldName('function') : callee;
  return call(node, plain, operands(node.childForFieldName('arguments')));
}

export const rust: Language = {
  grammars: { '.rs': 'rust' },
  shapes: {
    ...each('string_literal raw_string_literal char_literal integer_literal boolean_literal', literal),
    ...each('reference_expression match_arm', either('value')),
    ...each('parenthesized_expression try_expression block else_clause', either(-1)),
    ...each('array_expression match_block', list),
    ...each('match_expression closure_expression', either('body')),
    if_expression: either('consequence', 'alternative'),
    binary_expression: binary,
    call_expression: callExpression,
    macro_invocation: macro,
  },
  calls: ['call_expression', 'macro_invocation'],
  assignments: {
    let_declaration: ['pattern', 'value'],
    const_item: ['name', 'value'],
    for_expression: ['pattern', 'value'],
    assignment_expression: ['left', 'right'],
    compound_assignment_expr: ['left', 'right'],
  },
  functions: ['function_item', 'closure_expression'],
  sinks: [
    {
      kind: 'statement',
      methods:
        'query query_as query_scalar query_one query_opt query_row query_drop raw_sql sql_query simple_query execute execute_batch batch_execute prepare prepare_cached',
    },
    { kind: 'words', methods: 'arg args' },
    { kind: 'digest', methods: 'compute digest update', on: /\b(?:md5|sha1)\b/i },
  ],
  tlsOff: /\bdanger_accept_invalid_(?:certs|hostnames)\(\s*true\b|\bset_verify\(\s*SslVerifyMode::NONE\b/,
  hunks: { lineComment: '//', spans: [['/*', '*/']], block: 'if a {', frames: ['fn f() {', 'match a {', 'f(', 'a'] },
};
