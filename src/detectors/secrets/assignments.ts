import type { FileKind } from './file-kind.js';
import { rangeOf, type Range, type Span } from './span.js';
import { isDocumentedExample } from './tokens.js';
import { looksSecret } from './value.js';

/** How a credential's name ends. `password_field` and `token_url` name something else. */
const NAME_ENDING =
  /(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|authorization|(?:api|access|secret|private|auth|signing|encryption|master|app|license)[_.-]?key(?:_base)?)\d?\b/gi;
const PASSWORD_NAME =
  /(?:pass(?:word|wd|phrase)|(?:^|[_.-]|admin|db|root|smtp|user)pass|pwd|secret(?:[_.-]?key)?)\d?$/i;
const OTHER_NAME =
  /(?:by|com|sur|render)pass$|(?:page|next|continuation|cursor|sync|cancel|csrf|xsrf|public|publishable|hashed|encrypted|existing)[_.-]?[a-z]{0,3}(?:token|key|password|secret)$|PublicKeyToken$/i;

const SPACE = String.raw`[ \t]{0,40}`;
const TYPE = String.raw`(?:${SPACE}:${SPACE}[\w&'<>[\]|?. ]{1,40}?| string|\[\d{0,4}\])`;
const ASSIGNS = String.raw`["']?\]?(?:${TYPE}?${SPACE}=|${SPACE}(?::=|=>|:|\?=|\|\|=))${SPACE}`;
const OR_ELSE = String.raw`["']?[\])]?${SPACE}(?:\|\||\?\?|\?:|or\b|\.unwrap_or\(|\.unwrap_or_else\(\|_\||\{)${SPACE}`;
const NEXT_ARGUMENT = String.raw`["'],${SPACE}(?:default${SPACE}[=:]${SPACE})?`;
const LOOK_UP = String.raw`[\w.:]{0,30}(?:env|ENV|Env)[\w.:]{0,60}(?:[([]["']\w{1,80})?(?:${NEXT_ARGUMENT}|${OR_ELSE})`;
const SCHEME = '(?:(?:Bearer|Basic|[Tt]oken) )?';
const QUOTED = String.raw`(?:[bruf@]{1,2}|\[\]byte\()?(?<quote>"""|["'\x60])${SCHEME}(?<value>(?:(?!\k<quote>)\S){6,500})\k<quote>`;
const BARE = String.raw`${SCHEME}(?<value>[^\s"'\x60,;]{6,500})`;
const WORD = String.raw`${SCHEME}(?<value>[^\s"'\x60,;&|<>]{6,500})(?=[\s"'\x60;&|<>]|$)`;

/** Each is tried where a credential's name ends. */
const LITERAL = new RegExp(
  String.raw`(?:${ASSIGNS}(?:\r?\n${SPACE}(?=["']))?(?:${LOOK_UP})?|${OR_ELSE})${QUOTED}`,
  'dy',
);
const SECOND_ARGUMENT = new RegExp(NEXT_ARGUMENT + QUOTED, 'dy');
const SHELL_DEFAULT = new RegExp(String.raw`(?:${ASSIGNS}"?\$\{\w{1,80})?:[-=]?(?<value>[^\s"'{}]{6,500})\}`, 'dy');
const PARAMETER = new RegExp(String.raw`(?:=|: (?=Bearer |Basic ))${WORD}`, 'dy');
const SETTING = new RegExp(String.raw`${SPACE}=${SPACE}${BARE}(?=[\s\x60]|[,;]\s|$)`, 'dy');
const SHELL_VARIABLE = new RegExp(String.raw`${SPACE}=${SPACE}${WORD}`, 'dy');
const MAPPING = new RegExp(String.raw`${SPACE}:${SPACE}${BARE}(?=${SPACE}(?:\r?\n|\x60|$)|[ \t]{1,40}#)`, 'dy');

/** The token in a status badge's address is public. */
const BADGE = /\.svg\?$/;
/** So is the search key that Algolia's widget takes beside the name of an index. */
const SEARCH_WIDGET = /\bindexName\b/;
const OPENS_PARAMETER = /["'?&;]$/;
const TAKES_NAME_AND_VALUE = /(?:env|environ\.(?:get|setdefault)|ENV\.fetch|Property|getOrDefault|config)\(["']$/i;

/** Literals given to something that is named like a credential. */
export function findAssignments(text: string, kind: FileKind): Span[] {
  const spans: Span[] = [];
  for (const { index, 0: ending } of text.matchAll(NAME_ENDING)) {
    const end = index + ending.length;
    if (end <= (spans.at(-1)?.end ?? 0)) continue;
    const start = startOfName(text, index);
    const name = text.slice(start, end);
    const range = valueAfter(text, { start, end }, kind);
    if (range === null || OTHER_NAME.test(name)) continue;
    if (name === 'apiKey' && SEARCH_WIDGET.test(text.slice(Math.max(start - 150, 0), range.end + 150))) continue;
    const value = text.slice(range.start, range.end);
    const role = PASSWORD_NAME.test(name) ? 'password' : 'token';
    if (isDocumentedExample(value) || !looksSecret(value, role, kind.sample)) continue;
    spans.push({
      ...range,
      what: role === 'password' ? 'a password or secret' : 'a key or token',
      certainty: 'likely',
    });
  }
  return spans;
}

function startOfName(text: string, ending: number): number {
  let start = ending;
  while (ending - start < 60 && /[\w.-]/.test(text.charAt(start - 1))) start--;
  return start;
}

function valueAfter(text: string, name: Range, { syntax, shell }: FileKind): Range | null {
  const before = text.slice(Math.max(name.start - 30, 0), name.start);
  if (BADGE.test(before)) return null;
  const patterns = [LITERAL];
  if (TAKES_NAME_AND_VALUE.test(before)) patterns.push(SECOND_ARGUMENT);
  if (syntax !== 'code') patterns.push(SHELL_DEFAULT);
  if (OPENS_PARAMETER.test(before)) patterns.push(PARAMETER);
  if (syntax !== 'code') patterns.push(shell ? SHELL_VARIABLE : SETTING, MAPPING);
  for (const pattern of patterns) {
    pattern.lastIndex = name.end;
    const match = pattern.exec(text);
    if (match) return rangeOf(match, 'value');
  }
  return null;
}
