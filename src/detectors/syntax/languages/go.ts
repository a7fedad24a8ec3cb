import { binary, each, either, functionCall, list, literal, type Language } from '../language.js';

export const go: Language = {
  grammars: { '.go': 'go' },
  shapes: {
    ...each('interpreted_string_literal raw_string_literal rune_literal int_literal true false nil', literal),
    ...each('parenthesized_expression literal_element keyed_element variadic_argument', either(-1)),
    literal_value: list,
    composite_literal: either('body'),
    type_conversion_expression: either('operand'),
    binary_expression: binary,
    call_expression: functionCall,
  },
  calls: ['call_expression'],
  assignments: {
    short_var_declaration: ['left', 'right'],
    assignment_statement: ['left', 'right'],
    range_clause: ['left', 'right'],
    var_spec: ['name', 'value'],
    const_spec: ['name', 'value'],
  },
  functions: ['function_declaration', 'method_declaration', 'func_literal'],
  sinks: [
    {
      kind: 'statement',
      methods:
        'Query QueryRow Exec Prepare QueryContext QueryRowContext ExecContext PrepareContext Queryx QueryRowx MustExec NamedExec NamedQuery Raw SQL',
    },
    { kind: 'statement', methods: 'Get Select GetContext SelectContext', when: /&\w/, argument: 1 },
    { kind: 'clause', methods: 'Where Or Having Order Joins' },
    { kind: 'words', methods: 'Command CommandContext' },
    { kind: 'digest', methods: 'Sum', on: /^(?:md5|sha1)$/ },
    { kind: 'digest', methods: 'Write', on: /^(?:md5|sha1)\.New\(/ },
  ],
  tlsOff: /\bInsecureSkipVerify\s*[:=]\s*true\b/,
  hunks: {
    lineComment: '//',
    spans: [
      ['/*', '*/'],
      ['`', '`'],
    ],
    block: 'if a {',
    frames: ['func f() {', 'a = T{', 'f(', 'switch { case a:'],
  },
};
