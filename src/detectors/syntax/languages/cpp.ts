import type { Node } from 'web-tree-sitter';
import {
  binary,
  each,
  either,
  functionCall,
  harmless,
  joined,
  literal,
  operands,
  type Assigned,
  type Language,
} from '../language.js';
import { formatted } from '../text-calls.js';

function declared(node: Node): Assigned | null {
  const declarator = node.childForFieldName('declarator');
  const [target] =
    declarator?.type === 'identifier' ? [declarator] : (declarator?.descendantsOfType('identifier') ?? []);
  return target ? { target, value: declarator?.childForFieldName('value') ?? null, effect: 'replaces' } : null;
}

/** C builds text in a buffer that it is given first. */
function written(node: Node): Assigned | null {
  const call = functionCall(node);
  const [target, ...rest] = operands(node.childForFieldName('arguments'));
  if (!target) return null;
  if (/^(?:a?sprintf|snprintf|sprintf_s)$/.test(call.method)) {
    return { target, value: formatted(call, rest.slice(call.method.endsWith('sprintf') ? 0 : 1)), effect: 'replaces' };
  }
  const [, verb] = /^str[nl]?(cpy|cat)$/.exec(call.method) ?? [];
  return verb ? { target, value: rest[0] ?? null, effect: verb === 'cpy' ? 'replaces' : 'appends' } : null;
}

/** The grammar of C++ reads C too. */
export const cpp: Language = {
  grammars: Object.fromEntries(['.c', '.h', '.cc', '.cpp', '.cxx', '.hh', '.hpp'].map((ending) => [ending, 'cpp'])),
  shapes: {
    ...each('string_literal raw_string_literal char_literal number_literal true false null', literal),
    ...each('parenthesized_expression argument_list', either(0)),
    concatenated_string: joined,
    cast_expression: either('value'),
    conditional_expression: either('consequence', 'alternative'),
    binary_expression: binary,
    call_expression: (node) => (node.text.startsWith('std::to_string(') ? harmless(node) : functionCall(node)),
  },
  calls: ['call_expression', 'binary_expression'],
  assignments: { declaration: declared, call_expression: written, assignment_expression: ['left', 'right'] },
  functions: ['function_definition', 'lambda_expression'],
  sinks: [
    {
      kind: 'statement',
      methods:
        'sqlite3_exec sqlite3_prepare sqlite3_prepare_v2 sqlite3_prepare_v3 mysql_query mysql_real_query PQexec SQLExecDirect',
      argument: 1,
    },
    { kind: 'statement', methods: 'exec execute executeQuery executeUpdate prepare prepareStatement' },
    { kind: 'command', methods: 'system popen _popen', on: /^(?:std)?$/ },
    { kind: 'words', methods: 'execl execlp' },
  ],
  tlsOff: /\bCURLOPT_SSL_VERIFY(?:PEER|HOST)\s*,\s*(?:0L?|false)\b/,
  hunks: {
    lineComment: '//',
    spans: [['/*', '*/']],
    block: 'if (a) {',
    frames: ['void f() {', 'class A {', 'switch (a) { case 0:'],
  },
};
