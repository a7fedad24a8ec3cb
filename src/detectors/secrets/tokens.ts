import type { SecretLintRuleContext, SecretLintRuleCreator, SecretLintSourceCode } from '@secretlint/types';
import type { FileKind } from './file-kind.js';
import type { Span } from './span.js';
import { isPlaceholder, isSequence } from './value.js';

/** Formats that secretlint misses, or knows in only some of their variants. */
const FORMATS: Record<string, RegExp> = {
  'a Stripe key': /\b(?:[sr]k_(?:live|test)_[A-Za-z\d]{20,247}|whsec_[A-Za-z\d]{32,64})\b/g,
  'a Google API key': /\bAIza[\w-]{35}(?![\w-])/g,
  'a Google OAuth credential': /\b(?:GOCSPX-[\w-]{28}|ya29\.[\w-]{60,1000})/g,
  'an Anthropic key': /\bsk-ant-[a-z]{3,5}\d\d-[\w-]{32,200}/g,
  'an OpenAI key': /\bsk-(?:proj|svcacct|admin)-[\w-]{40,200}/g,
  'an OpenRouter key': /\bsk-or-v1-[\da-f]{64}\b/g,
  'a SendGrid key': /\bSG\.[\w-]{22}\.[\w-]{43}(?![\w-])/g,
  'a PyPI token': /\bpypi-AgE[\w-]{60,1000}/g,
  'a RubyGems key': /\brubygems_[\da-f]{48}\b/g,
  'a DigitalOcean token': /\bdo[opr]_v1_[\da-f]{64}\b/g,
  'an Azure storage key': /(?<=AccountKey=)[A-Za-z\d+/]{86}==/g,
  'an age secret key': /\bAGE-SECRET-KEY-1[A-Z\d]{58}\b/g,
};

const JWT = /\beyJ[\w-]{10,500}\.eyJ[\w-]{10,3000}\.[\w-]{20,700}/g;

/** Parts of the keys that AWS, Stripe, Azure's emulator, Google Authenticator and jwt.io print in their manuals. */
const DOCUMENTED =
  /EXAMPLE(?:KEY)?$|^sk_test_(?:4eC39HqLyj|BQokikJOvB)|^AQoDYXdzEPT\/+wEXAMPLE|^Eby8vdM02xNO|^JBSWY3DPEHPK3PXP$|\.SflKxwRJSMeKKF2QT4[\w-]+$/;

/** Every format has such a run, and most source code has none: it is what spares loading and running the rules. */
const TOKEN_LIKE = /(?<![\w+/-])[\w+/-]{20}/;

/** Some of secretlint's patterns are unbounded. Windows overlap by more than the longest token. */
const WINDOW = 32_768;
const OVERLAP = 4_500;

const RULE_PREFIX = '@secretlint/secretlint-rule-';

/**
 * `filter-comments` lets a comment hide a secret and `gcp` reads the disk. The others miss a key that is
 * partly shown, or report a whole address where only the password is secret; their subjects are covered here.
 */
const LEFT_OUT = new Set(['filter-comments', 'gcp', 'privatekey', 'basicauth', 'database-connection-string']);

/** Accounts, users and roles have ids that grant nothing. */
const AWS_IDENTITY = /account|^A(?:GP|ID|RO|IP|NP|NV)A[A-Z\d]{16}$/i;

let loading: Promise<SecretLintRuleCreator<object>[]> | undefined;

/** Values that their own shape gives away, wherever they stand. */
export async function findTokens(text: string, kind: FileKind): Promise<Span[]> {
  const spans: Span[] = [];
  for (let from = 0; from < text.length; from += WINDOW) {
    const offset = Math.max(from - 1, 0);
    const window = text.slice(offset, from + WINDOW + OVERLAP);
    for (const span of await findInWindow(window)) {
      const start = offset + span.start;
      const value = window.slice(span.start, span.end);
      if (start < from || start >= from + WINDOW || isStandIn(value)) continue;
      if (isSequence(value) && kind.sample) continue;
      spans.push({ ...span, start, end: offset + span.end });
    }
  }
  return spans;
}

async function findInWindow(window: string): Promise<Span[]> {
  if (!TOKEN_LIKE.test(window)) return [];
  return [
    ...Object.entries(FORMATS).flatMap(([what, pattern]) => spansOf(window, pattern, what, 'known')),
    ...(await findWithSecretlint(window)),
    ...spansOf(window, JWT, 'a signed web token', 'likely'),
  ];
}

function spansOf(text: string, pattern: RegExp, what: string, certainty: Span['certainty']): Span[] {
  return Array.from(text.matchAll(pattern), ({ index, 0: value }) => ({
    start: index,
    end: index + value.length,
    what,
    certainty,
  }));
}

export function isDocumentedExample(value: string): boolean {
  return DOCUMENTED.test(value);
}

function isStandIn(value: string): boolean {
  return value.length < 20 || /^[a-z_-]+\d{0,3}$/.test(value) || isDocumentedExample(value) || isPlaceholder(value);
}

async function loadRules(): Promise<SecretLintRuleCreator<object>[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  return rules.filter((rule) => !LEFT_OUT.has(nameOf(rule)));
}

function nameOf(rule: SecretLintRuleCreator<object>): string {
  return rule.meta.id.slice(RULE_PREFIX.length);
}

/** The rules are called directly: secretlint's engine keeps performance marks for every text and slows with each. */
async function findWithSecretlint(content: string): Promise<Span[]> {
  // The rules in use read nothing else, and this path keeps them from varying with the file's name.
  const source = { content, filePath: 'text' } as SecretLintSourceCode;
  const spans: Span[] = [];
  for (const rule of await (loading ??= loadRules())) {
    const name = nameOf(rule);
    const context = contextFor(content, (start, value) => {
      if (name === 'aws' && AWS_IDENTITY.test(value)) return;
      spans.push({ start, end: start + value.length, what: `a credential for ${name}`, certainty: 'known' });
    });
    const running = rule.create(context, { enableIDScanRule: true }).file?.(source);
    if (running) await running;
  }
  return spans;
}

function contextFor(content: string, found: (start: number, value: string) => void): SecretLintRuleContext {
  return {
    sharedOptions: {},
    createTranslator: () => (messageId, data) => ({ message: '', messageId: String(messageId), data }),
    ignore: () => undefined,
    report({ range: [start, end], message }) {
      // The range given for an AWS secret key starts at the variable's name.
      const value =
        message.messageId === 'AWSSecretAccessKey' ? (message.data as { KEY: string }).KEY : content.slice(start, end);
      found(content.indexOf(value, start), value);
    },
  };
}
