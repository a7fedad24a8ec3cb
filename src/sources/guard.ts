import { decode } from '../domain/decode.js';
import { grouped } from '../domain/text.js';
import { LINK_REASON, type SourceFile } from '../review/ports/source.js';

/** Git's own test for a binary file looks this far for a NUL. */
const SNIFFED_BYTES = 8000;

/** `.git`, and the other names under which Windows opens it. */
const GIT_FOLDER = /^(?:\.git|git~1)[. ]*(?::|$)/i;

export const ABSENT: SourceFile = { kind: 'absent' };
export const BINARY: SourceFile = { kind: 'unreadable', reason: 'binary' };
export const LINK: SourceFile = { kind: 'unreadable', reason: LINK_REASON };
export const SUBMODULE: SourceFile = { kind: 'unreadable', reason: 'a submodule' };

/** The plain form of a path inside the tree (empty for the root), or null if it leaves the tree or enters `.git`. */
export function treePath(path: string): string | null {
  if (/^(?:\/|[a-z]:\/)|[\\\0]/i.test(path)) return null;
  const parts = path.split('/').filter((part) => part !== '' && part !== '.');
  return parts.some((part) => part === '..' || GIT_FOLDER.test(part)) ? null : parts.join('/');
}

/** Whether `path` is `place` itself or lies in it. Both come from `treePath`. */
function isWithin(path: string, place: string): boolean {
  return place === '' || path === place || path.startsWith(`${place}/`);
}

export function tooLarge(maxBytes: number): SourceFile {
  return { kind: 'unreadable', reason: `larger than ${grouped(maxBytes)} bytes` };
}

export function toSourceFile(bytes: Uint8Array, maxBytes: number): SourceFile {
  if (bytes.length > maxBytes) return tooLarge(maxBytes);
  const { text, legacy } = decode(bytes);
  if (text.slice(0, SNIFFED_BYTES).includes('\0') || mayHideCode(bytes, text)) return BINARY;
  return { kind: 'text', text, ...(legacy && { legacy }) };
}

/** A script with a few NULs in a comment passes for UTF-16 without a mark, and its code would then read as Chinese. */
function mayHideCode(bytes: Uint8Array, text: string): boolean {
  const isUnmarkedUtf16 = (bytes[0] ?? 0) < 0xfe && bytes.includes(0) && !text.includes('\0');
  return isUnmarkedUtf16 && /[\u0100-\uffff]/.test(text);
}

/** Those of `paths` that are at or under a place that somebody asked for. */
export function pathsWithin(paths: Iterable<string>, asked: string): string[] {
  const place = treePath(asked);
  return place === null ? [] : [...paths].filter((path) => isWithin(path, place));
}
