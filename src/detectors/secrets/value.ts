import { MASK } from '../../domain/defect-code.js';

const FILLER =
  /(.)\1{5,}|x{4,}|\*{3,}|\.{3}|…|example|sample|placeholder|dummy|fake|redacted|change[_-]?(?:me|this)|replace[_-]?(?:me|this|with)|your[_-]|[_-]here\b/gi;
const TEST_WORD = /(?:^|[^a-z])(?:test|mock|demo|foo|bar|baz|todo|invalid|wrong|dev|insecure)(?![a-z])|^test/i;
const CREDENTIAL_WORD = /p[a@4][s$5]{2}|pwd|s[e3]cr[e3]t|t[o0]k[e3]n|key|admin|credential|user|auth/i;
const STOCK_PASSWORD =
  /^(?:(?:my|the|some|new|old)?[_-]?(?:p[a@]ss(?:w[o0]r?d|phrase)?|s[e3]cr[e3]t|token)|guest|postgres|mysql|root|admin|default|abc123|\d+)$/i;

/** Each of these can run or expand. Masking it would hide code from the reviewer. */
const EXECUTABLE =
  /\s|`|\$[({]|\{.*\}|<.*>|%\(|%\w+%|%[sdv]\b|\w\(.*\)|^\$[A-Za-z_]\w*$|\$[A-Z_]{3}|[;|&](?:ba|z)?sh\b/;
/** What lies between two strings, as in `"password="+input1+"&"`, is code although quotes surround it. */
const BETWEEN_STRINGS = /^[,;)\]}]|^[+.%].*[+.,]$/;
const LOCATION = /^(?:[a-z][a-z\d+.-]*:\/\/|(?:arn|urn|env|file|vault|op):|~|\.{1,2}[/\\]|[a-z]:\\)|\.[a-z]{2,5}$/i;
const PATTERN_OR_SELECTOR =
  /^(?:required|nullable|sometimes)\||^(?:min|max):\d+$|\\[\\bdswuxn.]|\[\^|\[\w-\w|\(\?|\.[*+]|^[#.@:*&!-]{1,2}[a-z][\w-]*$|^[[(].*[\])]$/i;
const QUALIFIED_NAME =
  /^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$|^[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_][\w-]*)+$|^[\w.-]*(?:\/[\w.-]+)+\/?$/;
/** Its alphabet has brackets, so it is told from code by its length and by not opening as a call. */
const DJANGO_KEY = /^(?![a-z_]+\d?\(.*\)|.*\$\(.*\))(?=.*[!@#^])(?:django-insecure-)?[a-z\d!@#$%^&*()_=+-]{50}$/;
/** How ejson, SOPS, Jasypt, Spring Cloud, dotenvx and Sealed Secrets mark a value that is safe to commit. */
const CIPHERTEXT = /^(?:EJ\[|ENC[[(]|\{cipher\}|encrypted:|Ag[A-D][A-Za-z\d+/]{300})/;
/** A build or a deployment puts the value in its place. */
const BUILD_VARIABLE = /^(?:__\w+__|@[\w.-]+@)$/;
const PASSWORD_HASH = /^(?:\{\w+\})?\$(?:2[abxy]|argon2\w{1,2}|[56y]|scrypt)\$|^pbkdf2_\w+\$/;
const VERSION = /^[\^~<>=v]*\d+\.\d+/;
const TECHNICAL_TERM =
  /oauth[12]|auth0|sha-?\d+|md5|base\d\d|utf-?\d+|x509|pkcs\d+|[ehr]s256|aes-?\d+|ec2|k8s|i18n|2fa|\b[sv]\d\b/gi;

/** As `EXECUTABLE`, but a stray bracket or dollar sign is let through, as generated passwords have them. */
const EXPANDS =
  /`|\$[({]|\{[^}]*\}|^<.*>$|%\(|%\w+%|%[sdv]\b|^[\w.:$]+[([].*[)\]]\W?$|^[\w.]+[([]$|^\$[\w:.@*]+$|\$[A-Z_]{3}|[;|&](?:ba|z)?sh\b/;
const KEYWORD =
  /^(?:true|false|null|none|undefined|empty|required|optional|nullable|string|text|boolean|hidden|read|write|inherit|include|omit|same-origin|auto|enabled|disabled|bearer|basic|(?:current|new)-password|password|secret|token)$/i;
/** Says where the secret is kept, or what it must look like. */
const REFERENCE =
  /^(?:[a-z][a-z\d+.-]*:\/\/|(?:arn|urn|env|file|vault|op):|~\/|\.{1,2}[/\\]|[a-z]:\\|\/[a-z]+\/|[\^~<>=v]*\d+\.\d+\.|\^|![A-Z][a-z]+$|[*#.@:][a-z_-]+$|(?:required|nullable|sometimes)\||(?:var|local|data|module|secrets|env)\.)|^[A-Z]+(?:_[A-Z]+)+$|^[\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|html|php|[jt]sx?)$/;
const PASSPHRASE = /^\p{L}[\p{L}\d]*(?: \p{L}[\p{L}\d]*){1,11}!?$/u;
const SENTENCE = /\b(?:is|are|be|must|not|no|enter|please|invalid|wrong|required)\b/i;

/** How often neighbours differ in being upper case, lower case or a digit: 0.65 in random text, 0.3 in camelCase. */
export function irregularity(value: string): number {
  const sample = value.slice(0, 256).replace(/[^A-Za-z\d]/g, '');
  return (sample.match(/[A-Z]+|[a-z]+|\d+/g)?.length ?? 0) / Math.max(sample.length, 1);
}

/** Filler words excuse a value only when nothing long enough to be the secret stands beside them. */
export function isPlaceholder(value: string): boolean {
  const rest = value.replace(FILLER, ' ');
  return rest !== value && !hasGeneratedPart(rest);
}

export function isCiphertext(value: string): boolean {
  return CIPHERTEXT.test(value);
}

/** Typed by running along the alphabet or the digits. */
export function isSequence(value: string): boolean {
  return /abcdefg|1234567|qwerty|a1b2c3d4/i.test(value);
}

/**
 * Whether a literal in a credential's place is a credential, and not a name, label, path, template or dummy.
 * People choose passwords, so those may be short and wordy. Machines issue tokens.
 */
export function looksSecret(value: string, role: 'password' | 'token', sample: boolean): boolean {
  if (DJANGO_KEY.test(value) && irregularity(value) >= 0.2) return true;
  if (!isPlainValue(value)) return false;
  if (sample && isSequence(value)) return false;
  if (hasGeneratedPart(value)) return true;
  if (TEST_WORD.test(value) || QUALIFIED_NAME.test(value) || PATTERN_OR_SELECTOR.test(value)) return false;
  if (sample && (CREDENTIAL_WORD.test(value) || value.length < 10 || /123|^[a-z\d]+(?:[_-][a-z\d]+)+$/.test(value))) {
    return false;
  }
  const mixed = /[a-z]/i.test(value) && /\d|[!@#$%^&*].|[a-z]!$/i.test(value.replace(TECHNICAL_TERM, ''));
  if (role === 'token') return !sample && mixed && value.length >= 12;
  return mixed || (!sample && /^[a-z]{12,}$|^[a-z]+(?:-[a-z]+){3,}$/.test(value) && !CREDENTIAL_WORD.test(value));
}

/** Printable ASCII that is data, and no stand-in for the real thing. */
export function isPlainValue(value: string): boolean {
  if (!/^[!-~]{6,}$/.test(value) || value.includes(MASK) || isPlaceholder(value)) return false;
  return ![
    STOCK_PASSWORD,
    EXECUTABLE,
    BETWEEN_STRINGS,
    LOCATION,
    VERSION,
    CIPHERTEXT,
    BUILD_VARIABLE,
    PASSWORD_HASH,
  ].some((pattern) => pattern.test(value));
}

/** Whether masking it hides nothing that a reviewer needs: it is no code, reference, keyword, sentence or stand-in. */
export function isLiteral(value: string): boolean {
  if (value.includes(MASK) || isPlaceholder(value) || !/[\p{L}\d]/u.test(value)) return false;
  if (/\s/.test(value)) return PASSPHRASE.test(value) && !CREDENTIAL_WORD.test(value) && !SENTENCE.test(value);
  return ![EXPANDS, BETWEEN_STRINGS, CIPHERTEXT, BUILD_VARIABLE, KEYWORD, REFERENCE].some((pattern) =>
    pattern.test(value),
  );
}

/** Whether it could be met elsewhere by chance, as a word or a name. */
export function isOrdinary(value: string): boolean {
  if (hasGeneratedPart(value)) return false;
  return !/\d|[!@#$%^&*]/.test(value.replace(TECHNICAL_TERM, '')) || !/[a-z]/i.test(value);
}

export function hasGeneratedPart(value: string): boolean {
  if (/^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value)) return true;
  const parts = value.match(/[A-Za-z\d+/]{16,}/g) ?? [];
  return parts.some((part) => /^[\da-f]+$/i.test(part) || irregularity(part) >= (/\d.*\d/.test(part) ? 0.4 : 0.5));
}
