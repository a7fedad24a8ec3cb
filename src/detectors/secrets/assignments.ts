import { bindingsOf, QUOTED, WORD, type Binding } from './bindings.js';
import type { FileKind } from './file-kind.js';
import { rangeOf, type Span } from './span.js';
import { isDocumentedExample } from './tokens.js';
import { hasGeneratedPart, isLiteral, looksSecret } from './value.js';

/** How a secret's name ends. */
const NAME_ENDING =
  /(?:pass(?:word|wd|phrase|code)?|pwd?|psk|secret|token|credentials?|auth(?:orization)?|key(?:_base)?|salt|pepper)(?:[_.-]?(?:value|plain|string|str|b64|base64|hex|prod(?:uction)?|staging|live|dev|local|old|new|\d{1,2}))?\b/i;
/** A name that goes on, as `PASSWORD_DB` and `password_field` do, may name something else. */
const NAME = new RegExp(String.raw`${NAME_ENDING.source}|(?:password|passwd|secret|api_?key)\w{1,30}\b`, 'gi');
/** The names whose value is reported, and not only masked. */
const CREDENTIAL_NAME =
  /(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|authorization|(?:api|access|secret|private|auth|signing|encryption|master|app|license)[_.-]?key(?:_base)?)\d?$/i;
const PASSWORD_NAME =
  /(?:pass(?:word|wd|phrase)|(?:^|[_.-]|admin|db|root|smtp|user)pass|pwd|secret(?:[_.-]?key)?)\d?$/i;
/** Under these, even a plain word is the secret itself. A parser has a `token` too, and a cache a `key`. */
const SURE_NAME =
  /pass(?:word|wd|phrase|code)|(?:[_.-]|admin|db|root|smtp|user|require|store|key)(?:pass|pwd?|psk)$|^(?:pwd|psk)$|secret|(?:api|access|private|auth|signing|encryption|master|license)[_.-]?(?:key|token)/i;
/** In a file of settings, these are secrets too. */
const SETTING_NAME = /[tT]oken$|TOKEN$|[A-Z]_KEY$/;
const OTHER_NAME =
  /(?:by|com|sur|render|proxy_|fastcgi_|uwsgi_)pass$|(?:page|next|continuation|cursor|sync|cancel|csrf|xsrf|public|publishable|hashed|encrypted|existing|from|protobuf)[_.-]?[a-z]{0,3}(?:token|key|password|secret)$|PublicKeyToken$/i;

/** Kubernetes refers to a secret by its name, and code to a token by the key that it is stored under. */
const NAMES_A_SECRET = /(?:tls|ssl|pull|cert(?:ificate)?|credentials?|config|keys?)Secret$/i;
const JOINED_WORDS = /^[a-z]{2,15}(?:[_-](?:[a-z]{2,15}|v?\d{1,4}))+$/;

/** The token in a status badge's address is public. */
const BADGE = /\.svg\?$/;
/** So is the search key that Algolia's widget takes beside the name of an index. */
const SEARCH_WIDGET = /\bindexName\b/;

const ARGUMENT = String.raw`(?:\w{1,20}[=:] ?)?(?:"[^"\n]{0,200}"|'[^'\n]{0,200}'|[\w.$]{1,60}),\s{0,80}`;
const COMMAND_LINE = String.raw`(?:[^\n|;]|\\\n){0,300}?\s`;

/** Places that hold a password with no name beside it. Group `value` is the password. */
const POSITIONS = [
  String.raw`\b(?:curl|wget|http)\b${COMMAND_LINE}(?:-[a-zA-Z]{0,4}[uUa]|--(?:proxy-)?user|--auth)[ =]?\\?["']?[^\s:"']{0,100}:${WORD}`,
  String.raw`\b(?:mysql\w{0,8}|mariadb)\b${COMMAND_LINE}-p["']?${WORD}`,
  String.raw`\b(?:sshpass|mongo\w{0,8}|(?:docker|podman|az|oc|helm registry) login)\b${COMMAND_LINE}-p ?["']?${WORD}`,
  String.raw`\b(?:redis-cli\b${COMMAND_LINE}-a|(?:sqlcmd|zip)\b${COMMAND_LINE}-P|ldap\w{1,8}\b${COMMAND_LINE}-w) ["']?${WORD}`,
  String.raw`\becho ["']?\w{1,40}:(?<value>[^\s"']{4,200})["']? ?\| ?(?:sudo )?chpasswd`,
  String.raw`\b(?:IDENTIFIED|identified) (?:\w{1,40} ){0,2}(?:BY|by) ${QUOTED}`,
  String.raw`\bConvertTo-SecureString (?:-String )?${QUOTED}`,
  String.raw`(?:[aA]uth(?:entication)?(?: ?= ?)?|Credentials?|\blogin|\bgetConnection|\bmysqli?(?:_connect)?|\bPDO)\(\s{0,80}(?:${ARGUMENT}){1,2}?${QUOTED}(?:\.toCharArray\(\))?\s{0,80}\)`,
  String.raw`\bmysqli(?:_connect)?\((?:${ARGUMENT}){2}${QUOTED}`,
  String.raw`\b(?:WiFi(?:Multi)?|wifi(?:Multi|\.radio)?|wlan)\.(?:begin|softAP|addAP|connect)\(${ARGUMENT}${QUOTED}`,
  // A line of .pgpass: host, port, database, user, password.
  String.raw`(?:^|[\n"'])[\w.*/-]{1,100}:(?:[56]43\d|\*):[\w*-]{1,63}:[\w.*@-]{1,63}:(?<value>[^\s"':]{4,200})(?=[\s"']|$)`,
  String.raw`["'=]\w{1,60}:(?<value>[^\s"'@]{4,200})@(?:tcp|unix)\(`,
  String.raw`\bBearer (?<value>(?=[\w.~+/-]{0,40}\d)[\w.~+/-]{12,500}=*)`,
].map((source) => new RegExp(source, 'dg'));

/** Literals given to something that is named like a secret. All are masked, and the few that read as real are reported. */
export function findAssignments(text: string, kind: FileKind): Span[] {
  const spans: Span[] = [];
  for (const { index, 0: ending } of text.matchAll(NAME)) {
    const end = index + ending.length;
    const last = spans.at(-1);
    if (last && end <= last.end && (index >= last.start || last.certainty === 'likely')) continue;
    const start = startOfName(text, index);
    const name = text.slice(start, end);
    if (OTHER_NAME.test(name) || BADGE.test(text.slice(Math.max(start - 5, 0), start))) continue;
    const goesOn = !NAME_ENDING.test(ending);
    for (const binding of bindingsOf(text, { start, end }, kind)) {
      const isWidget = name === 'apiKey' && SEARCH_WIDGET.test(text.slice(Math.max(start - 150, 0), binding.end + 150));
      if (goesOn && binding.tie === 'loose') continue;
      const tie = goesOn ? 'loose' : binding.tie;
      const certainty = isWidget ? null : certaintyOf(text, name, { ...binding, tie }, kind);
      const what = PASSWORD_NAME.test(name) ? 'a password or secret' : 'a key or token';
      if (certainty) spans.push({ start: binding.start, end: binding.end, what, certainty });
    }
  }
  return spans;
}

/** Passwords that are known by their place in a command or a call. */
export function findPositional(text: string, kind: FileKind): Span[] {
  return POSITIONS.flatMap((pattern) => [...text.matchAll(pattern)]).flatMap((match) => {
    const range = rangeOf(match, 'value');
    const certainty = range && certaintyOf(text, 'password', { ...range, tie: 'firm' }, kind);
    return certainty ? { ...range, what: 'a password or secret', certainty } : [];
  });
}

function certaintyOf(
  text: string,
  name: string,
  { start, end, tie }: Binding,
  kind: FileKind,
): Span['certainty'] | null {
  const value = text.slice(start, end);
  // The marker of a key must stay, to tell what the lines beside it are.
  if (isDocumentedExample(value) || /-----(?:BEGIN|END)$/.test(value)) return null;
  if (kind.translation) return /\d.*\d/.test(value) && isLiteral(value) && hasGeneratedPart(value) ? 'possible' : null;
  const role = PASSWORD_NAME.test(name) ? 'password' : 'token';
  const isLabel = (role === 'token' || NAMES_A_SECRET.test(name)) && JOINED_WORDS.test(value);
  if (tie === 'firm' && CREDENTIAL_NAME.test(name) && !isLabel && looksSecret(value, role, kind.sample))
    return 'likely';
  if (!isLiteral(value) || lettersOf(name).endsWith(lettersOf(value) || ' ')) return null;

  const isBare = !/["'`>]/.test(text.charAt(start - 1));
  // Prose quotes code, where a bare word is a variable.
  const mayBeName = isBare && kind.syntax === 'prose' && !/^[A-Z\d_]+$|^--/.test(name);
  const isSure =
    SURE_NAME.test(name) ||
    (value.length >= 8 && (kind.syntax === 'configuration' ? SETTING_NAME : /\w[_.-]?token$/i).test(name));
  if (tie === 'firm' && isSure && !mayBeName) return 'possible';
  if (isBare && kind.syntax === 'code' && tie === 'loose') {
    return /^(?!.*[.([])(?:.*\d){2}/.test(value) && hasGeneratedPart(value) ? 'possible' : null;
  }
  if (/^-*key$/i.test(name)) return /\d/.test(value) && hasGeneratedPart(value) ? 'possible' : null;
  return looksSecret(value, isSure ? 'password' : 'token', false) && /\d|[!@#$%^&]|[a-z][A-Z]/.test(value)
    ? 'possible'
    : null;
}

function lettersOf(text: string): string {
  return text.replace(/[\W_]/g, '').toLowerCase();
}

function startOfName(text: string, ending: number): number {
  let start = ending;
  while (ending - start < 60 && /[\w.-]/.test(text.charAt(start - 1))) start--;
  return start;
}
