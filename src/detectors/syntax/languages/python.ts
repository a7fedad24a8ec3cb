import { binary, call, each, either, joined, list, literal, operands, type Language } from '../language.js';

const SUBPROCESS = 'run call check_call check_output Popen';

export const python: Language = {
  grammars: { '.py': 'python', '.pyw': 'python' },
  shapes: {
    ...each('string_start string_content string_end integer float true false none', literal),
    ...each('string concatenated_string', joined),
    ...each('list tuple set dictionary', list),
    ...each('binary_operator boolean_operator', binary),
    ...each('parenthesized_expression await', either(0)),
    ...each('keyword_argument pair', either('value')),
    ...each('generator_expression list_comprehension', either('body')),
    interpolation: either('expression'),
    conditional_expression: either(0, 2),
    call: (node) => {
      const args = node.childForFieldName('arguments');
      return call(
        node,
        node.childForFieldName('function'),
        args?.type === 'generator_expression' ? [args] : operands(args),
      );
    },
  },
  calls: ['call'],
  assignments: {
    assignment: ['left', 'right'],
    augmented_assignment: ['left', 'right'],
    for_statement: ['left', 'right'],
    named_expression: ['name', 'value'],
  },
  functions: ['function_definition', 'lambda'],
  sinks: [
    {
      kind: 'statement',
      methods:
        'execute executemany executescript exec_driver_sql raw query fetch fetchrow fetchval fetch_all fetch_one read_sql read_sql_query sql',
    },
    { kind: 'clause', methods: 'RawSQL' },
    { kind: 'clause', methods: 'filter where having order_by', when: /\btext\(/ },
    { kind: 'command', methods: 'system popen', on: /^(?:os)?$/ },
    { kind: 'command', methods: 'getoutput getstatusoutput create_subprocess_shell exec_command' },
    { kind: 'command', methods: SUBPROCESS, when: /\bshell\s*=\s*True\b/ },
    { kind: 'words', methods: `${SUBPROCESS} create_subprocess_exec` },
    { kind: 'code', methods: 'eval exec', on: /^(?:builtins)?$/ },
    {
      kind: 'data',
      methods: 'load loads Unpickler',
      on: /^(?:c?[pP]ickle|cloudpickle|dill|marshal)$/,
      unless: /\.dumps\(/,
    },
    { kind: 'data', methods: 'decode', on: /^jsonpickle$/ },
    {
      kind: 'data',
      methods: 'load load_all unsafe_load unsafe_load_all',
      on: /^yaml$/,
      unless: /\b(?!C?(?:Unsafe)?Loader\b)\w+Loader$/,
    },
    { kind: 'digest', methods: 'md5 sha1' },
    { kind: 'digest', methods: 'update', on: /\b(?:md5|sha1)\b/i },
    { kind: 'digest', methods: 'new', on: /^hashlib$/, when: /["'](?:md5|sha1)["']/i, argument: 1 },
    {
      kind: 'connection',
      methods: 'get post put patch delete head options request send stream Client AsyncClient client resource',
      when: /\bverify\s*=\s*False\b/,
    },
    { kind: 'connection', methods: 'TCPConnector', when: /\b(?:verify_)?ssl\s*=\s*False\b/ },
  ],
  tlsOff:
    /\.verify\s*=\s*False\b|\b_create_unverified_context\b|\b(?:verify_mode|cert_reqs)\s*=\s*(?:ssl\.)?CERT_NONE\b/,
  hunks: {
    lineComment: '#',
    spans: [
      ['"""', '"""'],
      ["'''", "'''"],
    ],
    block: '{',
    frames: ['f(', 'if a:', 'try:'],
  },
};
