/** Cuts text to at most `limit` UTF-16 units, marking the cut and never splitting a surrogate pair. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

export function collapseSpace(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}

/** A whole number, as in "12,000". The first `toLocaleString` of a process costs half as much as starting Node. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ',');
}

/** "1 file", "2 files". */
export function counted(count: number, noun: string): string {
  return `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** An order that is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** From 0 to 1: how much of their words and signs two texts share. */
export function similarity(a: string, b: string): number {
  const [first = new Set(), second = new Set()] = [a, b].map((text) => new Set(text.match(/[\p{L}\p{N}_]+|\S/gu)));
  const shared = [...first].filter((word) => second.has(word)).length;
  return shared === 0 ? 0 : (2 * shared) / (first.size + second.size);
}

/** "Japanese" for `ja`. Undefined for what is not the tag of a known language. */
export function languageName(tag: string): string | undefined {
  try {
    return new Intl.DisplayNames('en', { type: 'language', fallback: 'none' }).of(tag.replace('_', '-'));
  } catch {
    return undefined;
  }
}

export function legacyWarning(names: string): string {
  return `The encoding of ${names} is not UTF-8 but a legacy one, such as GBK, Shift-JIS or Windows-1252, so characters outside ASCII may have been misread. Save such files as UTF-8.`;
}
