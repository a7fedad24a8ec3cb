import type { Fault, SyntaxCode } from './faults.js';

const REASONS: Record<SyntaxCode, (value: string) => string> = {
  'security:sql-injection': (value) =>
    `SQL is built from ${value} and then run, so whoever controls that text can rewrite the query. Keep the query constant and pass values as parameters.`,
  'security:command-injection': (value) =>
    `A command is built from ${value} and then run, so whoever controls that text can change what runs. Pass the program and its arguments as a list, with no shell.`,
  'security:code-injection': (value) =>
    `The code that is evaluated comes from ${value}, so whoever controls that text can run anything. Parse it as data, or choose among fixed functions.`,
  'security:unsafe-deserialization': () =>
    'This loader builds whatever objects its input names, so crafted input can run code. Use JSON or a safe loader.',
  'security:tls-verification-off': () =>
    "TLS verification is turned off, so anyone on the network path can pose as the server. Leave it on, and trust the server's certificate authority instead.",
  'security:weak-password-hash': () =>
    'A password is hashed with MD5 or SHA-1, which are fast enough to guess from a leaked hash. Use Argon2, scrypt or bcrypt.',
};

/** Only a plain name is quoted: any other expression could hold a secret. */
export function reasonFor({ code, culprit = '' }: Fault): string {
  return REASONS[code](/^[@\w.]{1,40}$/.test(culprit) ? `\`${culprit}\`` : 'a value that is not constant');
}
