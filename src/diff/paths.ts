import { decodeText } from '../domain/decode.js';

const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', t: '\t', n: '\n', v: '\v', f: '\f', r: '\r' };

/** Git's `a/` and `b/`, and the letters that `diff.mnemonicPrefix` puts in their place. */
const USUAL_PREFIX = /^[abciow12]\//;

/** No file system allows a longer pair of names, and the bound keeps the work on them small. */
const LONGEST_PAIR = 40_000;

/** Undoes the C-style quoting that git and GNU diff give to unusual names. */
export function unquote(name: string): string {
  if (name.length < 2 || !name.startsWith('"') || !name.endsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString('latin1')
    .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return decodeText(Buffer.from(bytes, 'latin1'));
}

/** Splits `OLD NEW`, where either may hold the separator, at the place that makes the two end most alike. */
export function splitPair(pair: string, separator: string): [string, string] {
  const text = pair.slice(0, LONGEST_PAIR);
  let best = { at: text.length, score: -1 };
  for (let at = text.indexOf(separator); at !== -1; at = text.indexOf(separator, at + 1)) {
    const left = text.slice(0, at);
    const right = text.slice(at + separator.length);
    if (left.length === right.length && left.slice(3) === right.slice(3)) return [unquote(left), unquote(right)];
    const score = sharedEnding(left, right) + (/^"?[abciow12]\//.test(right) ? 2 : 0);
    if (score > best.score) best = { at, score };
  }
  const left = text.slice(0, best.at);
  return [unquote(left), unquote(text.slice(best.at + separator.length) || left)];
}

/** Counts no further than the longest file name, which is enough to tell the right split. */
function sharedEnding(a: string, b: string): number {
  let length = 0;
  while (length < Math.min(a.length, b.length, 255) && a.at(-1 - length) === b.at(-1 - length)) length += 1;
  return length;
}

/** The path that two names share once their prefixes, or the folders being compared, are taken off. */
export function sharedPath(oldName: string, newName: string): string | null {
  const oldParts = oldName.split('/');
  const newParts = newName.split('/');
  let shared = 0;
  while (shared < newParts.length && oldParts.at(-1 - shared) === newParts.at(-1 - shared)) shared += 1;
  return shared === 0 ? null : newParts.slice(-shared).join('/');
}

/** The path of a file that was compared under two names. */
export function pathOf(oldName: string, newName: string): string {
  const afterLabel = (name: string): string => name.slice(name.indexOf(':') + 1);
  if (oldName !== newName && afterLabel(oldName) === afterLabel(newName)) return tidy(afterLabel(newName));
  const shared = sharedPath(oldName, newName);
  if (shared !== null) return tidy(shared);
  if (USUAL_PREFIX.test(oldName) && USUAL_PREFIX.test(newName) && oldName[0] !== newName[0]) {
    return tidy(newName.slice(2));
  }
  return tidy(newName.startsWith(`${oldName}.`) ? oldName : newName);
}

export function tidy(path: string): string {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  return parts.join('/') || '.';
}
