import { harmless, named, nodeOf, type Call, type Shape, type Term } from './language.js';

/** Receivers that only hold functions, and add no text of their own. */
const NAMESPACE =
  /^(?:strings|[sS]tring|std|fmt|util|textwrap|(?:os\.)?path|filepath|File|Kernel|Arel|Arrays|List|Collections|MessageFormat|sa|sqlalchemy)$/;

const HARMLESS =
  /^(?:int|float|bool|len|round|Number|Integer|Float|Boolean|UUID|u?int(?:32|64)|parse(?:Int|Long|Float|Double|Uint)|to_[if]|toFixed|Itoa|Atoi|Format(?:Int|Uint|Float|Bool)|size|count|length|ordinal|strftime|isoformat|hexdigest|uuid4|shelljoin|intval|floatval|absint|To(?:Int32|Int64|Decimal|Boolean)|Parse|nameof|esc_sql|addslashes)$|^(?!un).*(?:quot|escap|saniti[sz]|placeholder)/i;
const UNCHANGED =
  /^(?:str|String|StringBuilder|StringBuffer|[tT]oString|string|c_str|strto(?:lower|upper)|valueOf|to_s|to_string|to_owned|as_str|as_ref|as_bytes|getBytes|encode|into|from|clone|dup|freeze|text|sql|dedent|[lr]?strip|strip_heredoc|stripIndent|squish|chomp|trim|Trim(?:Space|Suffix|Right)?|lower|upper|to(?:Lower|Upper)Case|To(?:Lower|Upper)|downcase|upcase|keys|items|values|entries|sorted)$/;
const JOINING = /^(?:[jJ]oin|implode|[cC]oncat|append|Sprint|replace|replaceAll|Replace|ReplaceAll|g?sub)$/;
const FORMATTING = /^(?:[fF]ormat|formatted|format_map|[sS]printf)$/;
const PRINTF_VERB = /%(?:%|[-+ #0-9.]{0,12}[a-zA-Z])/g;

/** What a call to a well-known text function yields. The names mean the same in every language that has them. */
export function resultOf(call: Call): Shape {
  const { node, method, receiver, args } = call;
  const inputs = receiver && !NAMESPACE.test(receiver.text) ? [receiver, ...args] : args;
  if (HARMLESS.test(method) || (method === 'join' && receiver?.text === 'shlex')) return harmless(node);
  if (FORMATTING.test(method)) return formatted(call, inputs);
  if (JOINING.test(method)) return { kind: 'joined', node, parts: inputs };
  if (UNCHANGED.test(method) && (inputs.length > 0 || method.startsWith('StringB'))) {
    return { kind: 'either', node, parts: inputs };
  }
  if (/^(?:asList|of)$/.test(method)) return { kind: 'list', node, parts: inputs };
  if (/^(?:[rR]|str_r)epeat$/.test(method))
    return { kind: 'either', node, parts: [...inputs.slice(0, 1), harmless(node)] };
  if (/^(?:map|fill|array_fill|nCopies)$/.test(method) && args.length > 0) {
    return { kind: 'either', node, parts: [...args.slice(-1), harmless(node)] };
  }
  return named(node);
}

/** For a call that adds text to a variable in place, that variable and what it gains. */
export function appendedBy(call: Call): { target: Term; value: Shape } | null {
  const { node, method, receiver, args } = call;
  if (receiver && /^(?:append|Append(?:Line|Format)?|push|push_str|extend|add|WriteString)$/.test(method)) {
    return { target: receiver, value: { kind: 'either', node, parts: args } };
  }
  const [target, ...rest] = args;
  return target && /^(?:Fprintf|write!|writeln!)$/.test(method) ? { target, value: formatted(call, rest) } : null;
}

/** The first input is the template. What `%d` and its like print is a number. */
export function formatted({ node }: Call, [template, ...values]: Term[]): Shape {
  if (!template) return named(node);
  const verbs = (nodeOf(template).text.match(PRINTF_VERB) ?? []).filter((verb) => verb !== '%%');
  const isNumber = (index: number) => verbs.length === values.length && /[dfx]$/.test(verbs[index] ?? '');
  const printsBraces = /\{\w*\}/.test(nodeOf(template).text);
  const parts = values.map((value, index) => (isNumber(index) && !printsBraces ? harmless(nodeOf(value)) : value));
  return { kind: 'joined', node, parts: [template, ...parts] };
}
