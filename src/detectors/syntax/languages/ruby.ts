import type { Node } from 'web-tree-sitter';
import {
  binary,
  each,
  either,
  joined,
  list,
  literal,
  methodCall,
  named,
  operands,
  type Language,
  type Shape,
} from '../language.js';

/** A heredoc's text is a node of its own, after the line that begins it. */
function heredoc(node: Node): Shape {
  const tag = node.text.replace(/^<<[-~]?|['"`]/g, '');
  const body = node.tree.rootNode
    .descendantsOfType('heredoc_body', node.endPosition)
    .find((candidate) => candidate.lastChild?.text.trim() === tag);
  return body ? joined(body) : named(node);
}

function send(node: Node): Shape {
  const method = node.childForFieldName('method');
  const block = method?.text === 'map' ? node.childrenForFieldName('block') : [];
  const args = [...operands(node.childForFieldName('arguments')), ...block];
  return methodCall(node, node.childForFieldName('receiver'), method, args);
}

export const ruby: Language = {
  grammars: { '.rb': 'ruby', '.rake': 'ruby' },
  shapes: {
    ...each('string_content heredoc_content heredoc_end escape_sequence simple_symbol integer true false nil', literal),
    ...each('string chained_string bare_string', joined),
    ...each('array string_array hash', list),
    ...each('interpolation parenthesized_statements block_body', either(-1)),
    heredoc_beginning: heredoc,
    conditional: either('consequence', 'alternative'),
    pair: either('value'),
    block: either('body'),
    binary,
    call: send,
    subshell: (node) => ({ ...methodCall(node, null, null, [joined(node)]), method: '`' }),
  },
  calls: ['call', 'subshell', 'binary'],
  assignments: { assignment: ['left', 'right'], operator_assignment: ['left', 'right'] },
  functions: ['method', 'singleton_method', 'block', 'do_block'],
  sinks: [
    {
      kind: 'statement',
      methods:
        'execute exec exec_query exec_params query prepare run find_by_sql count_by_sql select_all select_one select_rows select_value select_values',
    },
    { kind: 'clause', methods: 'where not having order reorder joins find_by update_all delete_by destroy_by' },
    {
      kind: 'command',
      methods: '` system exec spawn popen2 popen2e popen3 capture2 capture2e capture3',
      on: /^(?:Kernel|Process|Open3)?$/,
      alone: true,
    },
    { kind: 'command', methods: 'popen', on: /^IO$/ },
    { kind: 'words', methods: 'system exec spawn popen popen3 capture2 capture2e capture3' },
    { kind: 'code', methods: 'eval', on: /^(?:Kernel|binding)?$/ },
    { kind: 'code', methods: 'instance_eval class_eval module_eval', unless: /^&|__FILE__/ },
    { kind: 'data', methods: 'load restore', on: /^(?:::)?Marshal$/, unless: /^Marshal\.dump\b/ },
    { kind: 'data', methods: 'unsafe_load', on: /^(?:::)?(?:YAML|Psych)$/ },
    { kind: 'data', methods: 'load', on: /^(?:::)?(?:YAML|Psych)$/, unless: /File\.|permitted_classes/ },
    { kind: 'digest', methods: 'digest hexdigest base64digest update', on: /\bDigest::(?:MD5|SHA1)\b/ },
  ],
  tlsOff:
    /(?<![=!])(?:=>?|:)\s*OpenSSL::SSL::VERIFY_NONE\b|\b(?:verify_ssl|ssl_verifypeer):\s*false\b|\bssl:\s*\{\s*verify:\s*false\b/,
  hunks: { lineComment: '#(?!\\{)', spans: [['=begin', '=end']], block: 'f {', frames: ['f(', 'a'] },
};
