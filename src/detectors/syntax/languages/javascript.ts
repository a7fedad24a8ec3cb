import type { Node } from 'web-tree-sitter';
import {
  binary,
  call,
  each,
  either,
  functionCall,
  joined,
  list,
  literal,
  named,
  operands,
  type Language,
  type Shape,
} from '../language.js';

const CHILD_PROCESS = /^(?:|cp|child_?[pP]rocess|shell|shelljs|require\(['"](?:node:)?child_process['"]\))$/;
const SPAWN = 'spawn spawnSync execFile execFileSync execa execaSync';

/** A tag decides what becomes of a template's values, so a tagged template is opaque. */
function callOrTag(node: Node): Shape {
  return node.childForFieldName('arguments')?.type === 'template_string' ? named(node) : functionCall(node);
}

/** JavaScript and TypeScript, with or without JSX. */
export const javascript: Language = {
  grammars: {
    '.js': 'javascript',
    '.jsx': 'javascript',
    '.mjs': 'javascript',
    '.cjs': 'javascript',
    '.ts': 'typescript',
    '.mts': 'typescript',
    '.cts': 'typescript',
    '.tsx': 'tsx',
  },
  shapes: {
    ...each('string string_fragment escape_sequence number regex true false null', literal),
    ...each('array object', list),
    ...each('template_substitution parenthesized_expression await_expression', either(-1)),
    ...each('as_expression satisfies_expression non_null_expression', either(0)),
    template_string: joined,
    binary_expression: binary,
    ternary_expression: either('consequence', 'alternative'),
    pair: either('value'),
    arrow_function: either('body'),
    call_expression: callOrTag,
    new_expression: (node) =>
      call(node, node.childForFieldName('constructor'), operands(node.childForFieldName('arguments'))),
  },
  calls: ['call_expression', 'new_expression'],
  assignments: {
    variable_declarator: ['name', 'value'],
    assignment_expression: ['left', 'right'],
    augmented_assignment_expression: ['left', 'right'],
    for_in_statement: ['left', 'right'],
  },
  functions: [
    'function_declaration',
    'function_expression',
    'generator_function_declaration',
    'generator_function',
    'arrow_function',
    'method_definition',
  ],
  sinks: [
    {
      kind: 'statement',
      methods:
        'query execute exec prepare run all get each raw unsafe any one many none oneOrNone $queryRawUnsafe $executeRawUnsafe',
    },
    { kind: 'clause', methods: 'where andWhere orWhere having whereRaw orWhereRaw havingRaw orderByRaw joinRaw' },
    { kind: 'command', methods: 'exec execSync execAsync execPromise', on: CHILD_PROCESS },
    { kind: 'command', methods: SPAWN, when: /\bshell:\s*true\b/ },
    { kind: 'command', methods: SPAWN, when: /\bshell:\s*true\b/, argument: 1 },
    { kind: 'words', methods: SPAWN },
    { kind: 'code', methods: 'eval', on: /^(?:window|global|globalThis|self)?$/ },
    { kind: 'code', methods: 'Function', on: /^$/, argument: -1 },
    { kind: 'code', methods: 'runInContext runInNewContext runInThisContext', on: /^(?:vm)?$/ },
    { kind: 'data', methods: 'unserialize', on: /^$|serialize/i },
    { kind: 'digest', methods: 'md5 sha1 MD5 SHA1' },
    { kind: 'digest', methods: 'update', on: /createHash\(\s*['"`](?:md5|sha-?1)['"`]/i },
  ],
  tlsOff:
    /\b(?:rejectUnauthorized|strictSSL)['"]?\s*[:=]\s*false\b|\bNODE_TLS_REJECT_UNAUTHORIZED['"\]]{0,2}\s*[:=](?=\s*['"]?0)/,
  hunks: {
    lineComment: '//',
    spans: [
      ['/*', '*/'],
      ['`', '`'],
    ],
    block: 'if (a) {',
    frames: ['class A {', 'class A { f() {', 'a = {', 'f({', 'f(() => {', 'try {', 'switch (a) { case 0:', 'a'],
  },
};
