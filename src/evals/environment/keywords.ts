/**
 * Text as it is matched: lower-case words and comparison signs, each between single spaces. So "Off-by-one" reads
 * as "off by one", and "isn't" as "is not".
 */
export function plainWords(text: string): string {
  const words = text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/n['’]t\b/g, ' not')
    .replaceAll('≥', '>=')
    .replaceAll('≤', '<=')
    .match(/[\p{L}\p{N}]+|[<>]=?/gu);
  return ` ${words?.join(' ') ?? ''} `;
}

/** `words` comes from `plainWords`. A keyword that ends in `*` also matches longer words. */
export function hasKeyword(words: string, group: readonly string[]): boolean {
  return group.some((keyword) =>
    words.includes(keyword.endsWith('*') ? plainWords(keyword).trimEnd() : plainWords(keyword)),
  );
}

export function isBlank(text: string): boolean {
  return plainWords(text).trim() === '';
}
