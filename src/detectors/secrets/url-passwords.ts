import type { FileKind } from './file-kind.js';
import type { Span } from './span.js';
import { isLiteral, isPlainValue, looksSecret } from './value.js';

const USER_INFO = /:\/\/([^\s:/@"'`]{0,100}):([^\s/"'`]{1,200})@([\w.[${-]{1,100})/g;
const NOWHERE = /^(?:localhost|127\.0\.0\.1|host(?:name)?)$|(?:^|\.)(?:example(?:\.\w+)?|test|invalid)$/i;

/** The password in `scheme://user:password@host`. */
export function findUrlPasswords(text: string, kind: FileKind): Span[] {
  const spans: Span[] = [];
  for (const { index, 1: user = '', 2: password = '', 3: host = '' } of text.matchAll(USER_INFO)) {
    const sample = kind.sample || NOWHERE.test(host);
    // In this position a plain word cannot be a name or a label.
    const chosenWord = !sample && isPlainValue(password) && /^[a-z]+$/i.test(password) && !/pass|token/i.test(password);
    const likely = password !== user && (chosenWord || looksSecret(password, 'password', sample));
    if (!likely && (!isLiteral(password) || password === 'pass')) continue;
    const start = index + `://${user}:`.length;
    spans.push({
      start,
      end: start + password.length,
      what: 'a password in a URL',
      certainty: likely ? 'likely' : 'possible',
    });
  }
  return spans;
}
