import { linesOf, type FileChange } from '../../domain/change.js';

const POINTER_LINE = /^(?:version https:\/\/\S+\/spec\/v\d+|(?:oid|ext-\d-\w+) sha256:[\da-f]{64}|size \d+|)$/;

/** Whether these lines are all of Git LFS's stand-in for a file. A diff may show only some of them. */
export function isPointer(lines: readonly string[]): boolean {
  return lines.some((line) => /^(?:oid|version) /.test(line)) && lines.every((line) => POINTER_LINE.test(line));
}

export function showsPointer(file: FileChange): boolean {
  const otherSide = file.status === 'deleted' ? 'added' : 'removed';
  return isPointer(linesOf(file).flatMap(({ kind, text }) => (kind === otherSide ? [] : text)));
}
