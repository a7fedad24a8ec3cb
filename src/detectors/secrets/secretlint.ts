import type { SecretLintRuleContext, SecretLintRuleCreator, SecretLintSourceCode } from '@secretlint/types';
import type { Span } from './span.js';

const RULE_PREFIX = '@secretlint/secretlint-rule-';

/**
 * `filter-comments` lets a comment hide a secret and `gcp` reads the disk. The others miss a key that is
 * partly shown, or report a whole address where only the password is secret; their subjects are covered here.
 */
const LEFT_OUT = new Set(['filter-comments', 'gcp', 'privatekey', 'basicauth', 'database-connection-string']);

/** Accounts, users and roles have ids that grant nothing. */
const AWS_IDENTITY = /account|^A(?:GP|ID|RO|IP|NP|NV)A[A-Z\d]{16}$/i;

let loading: Promise<SecretLintRuleCreator<object>[]> | undefined;

async function loadRules(): Promise<SecretLintRuleCreator<object>[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend');
  return rules.filter((rule) => !LEFT_OUT.has(nameOf(rule)));
}

function nameOf(rule: SecretLintRuleCreator<object>): string {
  return rule.meta.id.slice(RULE_PREFIX.length);
}

/** The rules are called directly: secretlint's engine keeps performance marks for every text and slows with each. */
export async function findWithSecretlint(content: string): Promise<Span[]> {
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
