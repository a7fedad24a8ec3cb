import { closest, distance } from 'fastest-levenshtein';
import { clip } from '../domain/text.js';
import { plainWord } from './values.js';

const LONGEST_SHOWN = 60;

export function shown(text: string): string {
  return `"${clip(text, LONGEST_SHOWN)}"`;
}

/** What to write in place of `given`: the nearest valid name if one is near, and then all of them. */
export function advise(given: string, valid: readonly string[]): string {
  const plain = (name: string) => plainWord(clip(name, LONGEST_SHOWN));
  const [typed, names] = [plain(given), valid.map(plain)];
  const best = closest(typed, names);
  const isNear = distance(typed, best) <= Math.ceil(best.length / 3);
  const meant = valid[isNear ? names.indexOf(best) : names.findIndex((name) => isPartOf(typed, name))];
  return `${meant === undefined ? '' : `Did you mean ${meant}? `}Use one of: ${valid.join(', ')}.`;
}

function isPartOf(a: string, b: string): boolean {
  return Math.min(a.length, b.length) > 3 && (a.includes(b) || b.includes(a));
}
