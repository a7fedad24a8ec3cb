import type { FileKind } from './file-kind.js';
import { rangeOf, type Range } from './span.js';

/** A literal that some syntax ties to a name. */
export interface Binding extends Range {
  /** `loose` where the same syntax often holds something else, such as the next of a list of names. */
  tie: 'firm' | 'loose';
}

const SPACE = String.raw`[ \t]{0,40}`;
const GAP = String.raw`\s{0,120}`;
/** Inside another string, as in a notebook or a JSON argument, a quote is escaped. */
const MARK = String.raw`(?:\\{0,3}["'])`;
const TYPE = String.raw`(?:${SPACE}:(?![ \t]{0,40}\[[A-Z]{8})${SPACE}[\w&'<>[\]|?. ]{1,40}?| string| As String|\[\w{0,40}\]| \{ get; (?:set; |init; )?\})`;
const ASSIGNS = String.raw`${MARK}?\]?(?:${TYPE}?${SPACE}=|${SPACE}(?::=|=>|:|\?=|\|\|=|<-))${SPACE}`;
const OR_ELSE = String.raw`${MARK}?[\])]?${SPACE}(?:\|\||\?\?|\?:|or\b|\.unwrap_or\(|\.unwrap_or_else\(\|_\||\{)${SPACE}`;
const NEXT_ARGUMENT = String.raw`${MARK},${GAP}(?:default${SPACE}[=:]${SPACE})?`;
const LOOK_UP = String.raw`[\w.:]{0,30}(?:env|ENV|Env)[\w.:]{0,60}(?:[([]["']\w{1,80})?(?:${NEXT_ARGUMENT}|${OR_ELSE})`;
const SCHEME = '(?:(?:Bearer|Basic|[Tt]oken) )?';
export const QUOTED = String.raw`(?:[bruf@LNE{]{1,2}|r#|u8|\[\]byte\()?(?<quote>"""|\\{0,3}["'\x60])${SCHEME}(?<value>(?:(?!\k<quote>)[^\r\n]){4,500})\k<quote>`;
const BARE = String.raw`${SCHEME}(?<value>[^\s"'\x60,;]{4,500})`;
export const WORD = String.raw`${SCHEME}(?<value>(?:(?!\\[n"])[^\s"'\x60,;&|<>]){4,500})(?=[\s"'\x60;&|<>\\]|$)`;
const ELEMENT_TEXT = String.raw`>${GAP}(?:<!\[CDATA\[)?(?<value>[^\s<>]{4,500}?)(?:\]\]>)?${GAP}</`;
const LINE_END = String.raw`(?=${SPACE}(?:\r?\n|\x60|$)|[ \t]{1,40}#)`;
const VALUE_KEY = String.raw`${MARK}?(?:(?:android:)?[vV]alue|[dD]efault|(?:Parameter|string|default)Value)${MARK}?${SPACE}(?:=>|[:=])${SPACE}`;
/** What may stand between a name and its value in an entry that holds both. */
const OTHER_KEYS = String.raw`(?:["']?(?:[tT]ype|[dD]escription|sensitive|required|NoEcho)["']?${SPACE}[:=]${SPACE}(?:"[^"\n]{0,200}"|[^\n",]{0,200}),?${GAP}){0,3}`;

interface Form {
  /** Tried where the name ends. */
  after: RegExp;
  /** Must match the text before the name, or the name itself. */
  when?: (before: string, name: string, kind: FileKind) => boolean;
  tie?: Binding['tie'];
}

const form = (source: string, when?: Form['when'], tie?: Binding['tie']): Form => ({
  after: new RegExp(source, 'dy'),
  ...(when && { when }),
  ...(tie && { tie }),
});
const follows = (pattern: RegExp) => (before: string) => pattern.test(before);
/** In code a bare word is a variable. */
const outsideCode: Form['when'] = (_, __, { syntax }) => syntax !== 'code';

const TAKES_NAME_AND_VALUE =
  /(?:env|environ\.get|fetch|Property|Default|config|define|const|put|set\w{0,20}|Header|Variable)\(\s*["']$/i;
const DECLARES = /(?:^|\n)\s*(?:ENV|ARG|#\s*define|[sS]et[eE]nv|set(?: -\w+)?|setx) +$/;

/** The first that matches decides. */
const FORMS = [
  form(String.raw`(?:${ASSIGNS}(?:\(?\r?\n${SPACE}(?=["']))?(?:${LOOK_UP})?|${OR_ELSE})${QUOTED}`),
  form(NEXT_ARGUMENT + QUOTED, follows(TAKES_NAME_AND_VALUE)),
  form(NEXT_ARGUMENT + QUOTED, (_, name) => name.startsWith('-')),
  form(String.raw`(?:${ASSIGNS}"?\$\{\w{1,80})?:[-=]?(?<value>[^\s"'{}]{4,500})\}`, outsideCode),
  form(String.raw`:(?<value>[^\s"'{}]{4,500})\}`, follows(/"\$\{$/)),
  // name: PASSWORD, value: …
  form(String.raw`${MARK}?(?::? \{|,|:(?=\s*\n))?${GAP}${OTHER_KEYS}${VALUE_KEY}${QUOTED}`),
  form(String.raw`["']?(?:,|:(?=\s*\n))?${GAP}${OTHER_KEYS}${VALUE_KEY}(?<value>[^\s"',}]{4,500})`, outsideCode),
  form(String.raw`["']?(?: [^<>\n]{0,100})?${ELEMENT_TEXT}`, follows(/<(?:\w+:)?$|<[^<>]*=["']$/)),
  form(String.raw`(?:</\w+>|["'][^<>]{0,60}>)${GAP}<(?:string|value)${ELEMENT_TEXT}`),
  form(String.raw`(?:=|: (?=Bearer |Basic ))${WORD}`, follows(/["'?&;]$/)),
  form(String.raw`${SPACE}[?:]?=${SPACE}${WORD}`, (_, __, { syntax, shell }) => syntax !== 'code' && shell),
  form(String.raw`${SPACE}=${SPACE}${BARE}(?=[\s\x60]|[,;](?:\s|$)|$)`, outsideCode),
  // Where no shell reads the line, punctuation is a part of the value.
  form(
    String.raw`(?:${SPACE}=${SPACE}|: )(?<value>[^\s"'\x60]{4,500})(?<![,;])${LINE_END}`,
    (before, _, { syntax }) => syntax === 'configuration' && /(?:^|\n)\s*$/.test(before),
  ),
  form(String.raw`["']?${SPACE}:${SPACE}(?:&\w{1,40} |!!\w{1,10} )?${BARE}${LINE_END}`, outsideCode),
  form(String.raw`:${SPACE}(?:[|>][-+]?)?\r?\n[ \t]{1,80}${BARE}(?<!:)${LINE_END}`, outsideCode),
  form(String.raw`\(${GAP}${QUOTED}${SPACE}[).]`, (_, name) =>
    /(?:^|\.)(?:(?:set|with)\w*|password|secret|api_?key|token)$/i.test(name),
  ),
  form(
    String.raw`[ \t]{1,40}${QUOTED}`,
    (before, name) =>
      DECLARES.test(before) || /^-|^PASSWORD$/.test(name) || /(?:^|\n)\s*$|\bwith (?:\w+ )?$/i.test(before),
  ),
  form(
    String.raw`[ \t]{1,40}(?!-)${WORD}`,
    (before, name) => DECLARES.test(before) || /^--(?!no-|ask-|disabled-|prompt-)\w|^requirepass$/.test(name),
  ),
  form(String.raw`${MARK}?[\])]?${SPACE}(?:[=!]==?|\.equals\()${SPACE}${QUOTED}`),
  form(
    String.raw`(?:${NEXT_ARGUMENT}|\(${GAP}|[ \t]{1,40}(?:is |to )?|${ASSIGNS}(?:new )?(?:[\w.:]{1,60}\(|\[)${GAP}(?:default=)?|[*:| ]{2,8})${QUOTED}`,
    undefined,
    'loose',
  ),
  form(
    String.raw`(?:${MARK}?${SPACE}[:=]${SPACE}(?:\*\* )?|[ \t]{1,40}(?:is |to )?)${WORD}(?<![.)}\]])`,
    undefined,
    'loose',
  ),
];

/** `value="…" name="PASSWORD"`: an entry whose keys are sorted the other way. */
const VALUE_FIRST = new RegExp(
  String.raw`${VALUE_KEY}(?<quote>["']?)(?<value>[^\s"',]{4,200})\k<quote>,?${GAP}["']?(?:name|key)["']?${SPACE}[:=]${SPACE}["']?$`,
  'di',
);
/** A diff shows the new value below the old one. */
const VALUE_AGAIN = new RegExp(
  String.raw`[^\n]{0,40}\n${SPACE}(?:${VALUE_KEY}["']?|<(?:string|value)>)(?<value>[^\s"',<]{4,500})`,
  'dy',
);

/** The literals that the name at this place is given. */
export function bindingsOf(text: string, name: Range, kind: FileKind): Binding[] {
  const [before, word] = [text.slice(Math.max(name.start - 60, 0), name.start), text.slice(name.start, name.end)];
  for (const { after, when, tie = 'firm' } of FORMS) {
    const value = matchAt(after, text, name.end);
    if (!value || (when && !when(before, word, kind))) continue;
    const again =
      /value|default|<string/i.test(text.slice(name.end, value.start)) && matchAt(VALUE_AGAIN, text, value.end);
    if (tie === 'firm') return [value, again || []].flat().map((range) => ({ ...range, tie }));
    return [{ ...value, tie }, ...valueBefore(text, name, before)];
  }
  return valueBefore(text, name, before);
}

function valueBefore(text: string, name: Range, before: string): Binding[] {
  if (!/(?:name|key)["' :=]{1,8}$/i.test(before) || /- \w+: ["']?$/.test(before)) return [];
  const from = Math.max(name.start - 400, 0);
  const match = VALUE_FIRST.exec(text.slice(from, name.start));
  const value = match && rangeOf(match, 'value');
  return value ? [{ start: from + value.start, end: from + value.end, tie: 'firm' }] : [];
}

function matchAt(pattern: RegExp, text: string, at: number): Range | null {
  pattern.lastIndex = at;
  const match = pattern.exec(text);
  return match && rangeOf(match, 'value');
}
