import { clip, collapseSpace, grouped } from '../domain/text.js';

/** How much of each kind of untrusted text a report shows. */
export const MAX_CHARS = { name: 60, path: 300, quote: 200, reason: 700, remark: 400 };

export function oneLine(text: string, maxChars: number): string {
  return clip(collapseSpace(text), maxChars);
}

/** A price that is not known is never shown as free, and neither is a small one. */
export function cost(dollars: number | null): string {
  if (dollars === null) return 'unknown';
  return dollars > 0 && dollars < 0.01 ? 'under $0.01' : `$${dollars.toFixed(2)}`;
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

/** A long path loses its start, because its end says more. */
export function shortPath(path: string, maxChars: number): string {
  if (path.length <= maxChars) return path;
  return `…${path.slice(1 - maxChars).replace(/^[^/]*(?=\/)|^[\uDC00-\uDFFF]/, '')}`;
}

/** "a, b and c", or "a, b and 7 more" past the limit. */
export function few(items: readonly string[], limit: number, show = (item: string) => item): string {
  const shown = items.slice(0, limit).map((item) => show(item));
  const last = items.length > limit ? `${grouped(items.length - limit)} more` : shown.pop();
  return [shown.join(', '), last].filter(Boolean).join(' and ');
}
