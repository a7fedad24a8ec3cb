import type { Node } from 'web-tree-sitter';
import { binary, each, either, list, literal, methodCall, named, operands, type Language } from '../language.js';

function invocation(node: Node) {
  const callee = node.childForFieldName('function') ?? node.childForFieldName('type');
  const parts = callee?.type === 'generic_name' ? [] : operands(callee);
  let name = parts.at(-1) ?? callee;
  while (name?.firstNamedChild) name = name.firstNamedChild;
  const args = operands(node.childForFieldName('arguments')).flatMap((argument) => argument.lastNamedChild ?? []);
  return methodCall(node, parts.length > 1 ? (parts[0] ?? null) : null, name, args);
}

/** Setting a command's text is as good as a call that takes it. */
function assignment(node: Node) {
  const [left, right] = [node.childForFieldName('left'), node.childForFieldName('right')];
  const name = left?.childForFieldName('name') ?? left;
  return right && name?.text === 'CommandText' ? methodCall(node, null, name, [right]) : named(node);
}

export const csharp: Language = {
  grammars: { '.cs': 'c-sharp' },
  shapes: {
    ...each(
      'string_literal verbatim_string_literal raw_string_literal string_content escape_sequence character_literal integer_literal boolean_literal null_literal',
      literal,
    ),
    ...each('invocation_expression object_creation_expression', invocation),
    interpolated_string_expression: (node) => ({
      kind: 'joined',
      node,
      parts: operands(node).filter(({ type }) => !type.startsWith('interpolation_')),
    }),
    interpolation: either(1),
    parenthesized_expression: either(0),
    cast_expression: either('value'),
    conditional_expression: either('consequence', 'alternative'),
    initializer_expression: list,
    binary_expression: binary,
    assignment_expression: assignment,
  },
  calls: ['invocation_expression', 'object_creation_expression', 'assignment_expression'],
  assignments: {
    variable_declarator: (node) => {
      const [target, value = null] = operands(node);
      return target ? { target, value, effect: 'replaces' } : null;
    },
    assignment_expression: ['left', 'right'],
    foreach_statement: ['left', 'right'],
  },
  functions: ['method_declaration', 'constructor_declaration', 'local_function_statement', 'lambda_expression'],
  sinks: [
    {
      kind: 'statement',
      methods:
        'CommandText SqlCommand SqliteCommand SQLiteCommand NpgsqlCommand MySqlCommand OracleCommand OleDbCommand OdbcCommand SqlDataAdapter FromSqlRaw SqlQueryRaw ExecuteSqlRaw ExecuteSqlRawAsync ExecuteSqlCommand CreateSQLQuery Query QueryAsync QueryFirst QueryFirstAsync QueryFirstOrDefault QueryFirstOrDefaultAsync QuerySingle QuerySingleAsync QuerySingleOrDefault QuerySingleOrDefaultAsync Execute ExecuteAsync ExecuteScalar ExecuteScalarAsync',
    },
    {
      kind: 'command',
      methods: 'Start ProcessStartInfo',
      when: /["/\\](?:cmd|(?:ba|z)?sh|powershell|pwsh)(?:\.exe)?"/,
      argument: 1,
    },
    { kind: 'code', methods: 'EvaluateAsync RunAsync', on: /\bCSharpScript$/ },
    {
      kind: 'data',
      methods: 'Deserialize',
      on: /^new (?:[\w.]+\.)?(?:(?:Binary|Soap|Los)Formatter|NetDataContractSerializer)\(/,
    },
  ],
  tlsOff: /\bDangerousAcceptAnyServerCertificateValidator\b|ValidationCallback\s*\+?=\s*\([\w\s,]*\)\s*=>\s*true\b/,
  hunks: {
    lineComment: '//',
    spans: [
      ['/*', '*/'],
      ['"""', '"""'],
    ],
    block: 'if (a) {',
    frames: ['class A {', 'class A { void f() {', 'try {', 'switch (a) { case 0:', 'a'],
  },
};
