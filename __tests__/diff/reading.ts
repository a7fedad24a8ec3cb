import { readDiff } from '../../src/diff/read-diff.js';
import { linesOf } from '../../src/domain/change.js';

export const LIMITS = { diff_bytes: 50_000_000, files: 10_000 };

export function read(input) {
  return readDiff(Buffer.from(input), LIMITS).files;
}

/** A file on one line, such as `modified app.py -2:old +2:new`. */
export function outline(file) {
  const changed = linesOf(file)
    .filter((line) => line.kind !== 'context')
    .map((line) => (line.kind === 'added' ? `+${line.newLine}:${line.text}` : `-${line.oldLine}:${line.text}`));
  const path = file.oldPath === null ? file.path : `${file.oldPath}>${file.path}`;
  const mode = file.modeChange ? [`${file.modeChange.from}>${file.modeChange.to}`] : [];
  return [file.status, path, ...(file.content === 'text' ? [] : [file.content]), ...mode, ...changed].join(' ');
}

export function outlines(input) {
  return read(input).map(outline);
}

export function lines(...texts) {
  return texts.map((text) => `${text}\n`).join('');
}
