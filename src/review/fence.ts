import { sha256 } from '../domain/hash.js';

/**
 * Marks text as data. The tag holds a hash of the text, so the text cannot contain its own closing tag, and the
 * same text always makes the same request.
 */
export function fence(text: string): string {
  const tag = `untrusted-${sha256(text).slice(0, 16)}`;
  return `<${tag}>\n${text}\n</${tag}>`;
}
