import { binary, call, each, either, list, literal, methodCall, operands, type Language } from '../language.js';

export const java: Language = {
  grammars: { '.java': 'java' },
  shapes: {
    ...each('string_literal character_literal decimal_integer_literal true false null_literal', literal),
    ...each('cast_expression array_creation_expression', either('value')),
    array_initializer: list,
    parenthesized_expression: either(0),
    ternary_expression: either('consequence', 'alternative'),
    binary_expression: binary,
    method_invocation: (node) =>
      methodCall(
        node,
        node.childForFieldName('object'),
        node.childForFieldName('name'),
        operands(node.childForFieldName('arguments')),
      ),
    object_creation_expression: (node) =>
      call(node, node.childForFieldName('type'), operands(node.childForFieldName('arguments'))),
  },
  calls: ['method_invocation', 'object_creation_expression'],
  assignments: {
    variable_declarator: ['name', 'value'],
    assignment_expression: ['left', 'right'],
    enhanced_for_statement: ['name', 'value'],
    resource: ['name', 'value'],
  },
  functions: ['method_declaration', 'constructor_declaration', 'lambda_expression'],
  sinks: [
    {
      kind: 'statement',
      methods:
        'execute executeQuery executeUpdate executeLargeUpdate addBatch prepareStatement prepareCall createQuery createNativeQuery createSQLQuery createUpdate query queryForObject queryForList queryForMap queryForRowSet update batchUpdate rawQuery execSQL',
    },
    { kind: 'command', methods: 'exec', on: /\bgetRuntime\(\)|^runtime$/, unless: /^new String\s*\[/ },
    { kind: 'words', methods: 'exec ProcessBuilder command' },
    { kind: 'code', methods: 'eval', on: /engine/i },
    { kind: 'code', methods: 'evaluate parseExpression', on: /GroovyShell|SpelExpressionParser/ },
    { kind: 'stream', methods: 'readObject readUnshared', on: /^new (?:[\w.]+\.)?(?:ObjectInputStream|XMLDecoder)\(/ },
    { kind: 'data', methods: 'deserialize', on: /^SerializationUtils$/ },
    { kind: 'digest', methods: 'md5 md5Hex sha1 sha1Hex md5DigestAsHex' },
    {
      kind: 'digest',
      methods: 'digest update hashString',
      on: /getInstance\("(?:MD5|SHA-?1?)"|Hashing\.(?:md5|sha1)\(/i,
    },
  ],
  tlsOff:
    /\bNoopHostnameVerifier(?:\.INSTANCE|\()|\b(?:InsecureTrustManagerFactory|TrustAllStrategy)\.INSTANCE|\.ALLOW_ALL_HOSTNAME_VERIFIER|[hH]ostnameVerifier\(\s*\([\w\s,]*\)\s*->\s*true\b/,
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
