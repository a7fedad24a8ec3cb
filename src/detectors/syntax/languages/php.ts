import type { Node } from 'web-tree-sitter';
import {
  binary,
  each,
  either,
  harmless,
  joined,
  list,
  literal,
  methodCall,
  operands,
  type Language,
} from '../language.js';

/** The name comes last before the arguments, and before it stands the object or the class, if there is one. */
function invocation(node: Node) {
  const parts = operands(node);
  const args = parts.find(({ type }) => type === 'arguments');
  const [name = null, receiver = null] = parts.filter((part) => part !== args).reverse();
  const plainName = name?.type === 'qualified_name' ? name.lastNamedChild : name;
  return methodCall(
    node,
    receiver,
    plainName,
    operands(args).flatMap((argument) => argument.lastNamedChild ?? []),
  );
}

const CALLS =
  'function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression object_creation_expression';

export const php: Language = {
  grammars: { '.php': 'php', '.phtml': 'php' },
  shapes: {
    ...each('string string_content escape_sequence nowdoc integer float boolean null', literal),
    ...each('encapsed_string heredoc_body', joined),
    ...each('parenthesized_expression array_element_initializer', either(-1)),
    ...each(CALLS, invocation),
    heredoc: either('value'),
    array_creation_expression: list,
    conditional_expression: either('body', 'alternative'),
    cast_expression: (node) => (/^\(\s*string/.test(node.text) ? either('value')(node) : harmless(node)),
    binary_expression: (node) => {
      const operator = node.childForFieldName('operator')?.type;
      return operator === '.' ? joined(node) : operator === '??' ? binary(node) : harmless(node);
    },
    shell_command_expression: (node) => ({ ...methodCall(node, null, null, [joined(node)]), method: '`' }),
  },
  calls: [...CALLS.split(' '), 'shell_command_expression'],
  assignments: { assignment_expression: ['left', 'right'], augmented_assignment_expression: ['left', 'right'] },
  functions: ['function_definition', 'method_declaration', 'anonymous_function', 'arrow_function'],
  sinks: [
    {
      kind: 'statement',
      methods:
        'query exec prepare multi_query real_query querySingle executeQuery executeStatement createQuery get_results get_row get_var get_col mysql_query',
    },
    { kind: 'statement', methods: 'select selectOne insert update delete statement unprepared raw', on: /DB$|^DB::/ },
    {
      kind: 'statement',
      methods: 'mysqli_query mysqli_multi_query mysqli_prepare sqlsrv_query oci_parse',
      argument: 1,
    },
    { kind: 'statement', methods: 'pg_query', argument: -1 },
    { kind: 'clause', methods: 'whereRaw orWhereRaw havingRaw orderByRaw' },
    { kind: 'command', methods: '` system exec shell_exec passthru popen proc_open', on: /^$/ },
    { kind: 'command', methods: 'fromShellCommandline' },
    { kind: 'code', methods: 'eval', on: /^$/ },
    { kind: 'data', methods: 'unserialize', on: /^$/, unless: /allowed_classes|^serialize\(/ },
    { kind: 'digest', methods: 'md5 sha1', on: /^$/ },
  ],
  tlsOff: /\bCURLOPT_SSL_VERIFY(?:PEER|HOST)\s*(?:,|=>)\s*(?:false|FALSE|0)\b|['"]verify_peer['"]\s*=>\s*false\b/,
  hunks: {
    lineComment: '(?://|#(?!\\[))',
    spans: [['/*', '*/']],
    block: 'if (1) {',
    frames: ['class A {', 'class A { function f() {', 'try {', 'switch (1) { case 0:', '$a'],
    opening: (hunk) => (/<\?|\?>/.exec(hunk)?.[0] === '<?' ? '' : '<?php '),
  },
};
