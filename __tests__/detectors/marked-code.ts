import { createDetectors } from '../../src/detectors/detectors.js';

/** Ends a line on which a detection is expected, or about which a claim is made. */
const MARK = ' ◀';

export function unmarked(code) {
  return code.replaceAll(MARK, '');
}

export function markedLines(code, firstLine = 1) {
  return code.split('\n').flatMap((text, index) => (text.endsWith(MARK) ? [firstLine + index] : []));
}

function fileOf(path, status, lines) {
  return { path, oldPath: null, status, content: 'text', modeChange: null, hunks: [{ heading: '', lines }] };
}

const added = (text, newLine) => ({ kind: 'added', text, oldLine: null, newLine });

export function newFile(path, code) {
  const texts = unmarked(code).split('\n');
  return fileOf(
    path,
    'added',
    texts.map((text, index) => added(text, index + 1)),
  );
}

/** One hunk of a longer file. Each line starts with `+` or a space, as in a diff. */
export function hunk(path, diff, firstLine = 1) {
  const lines = unmarked(diff)
    .split('\n')
    .map((text, index) => {
      const line = added(text.slice(1), firstLine + index);
      return text.startsWith('+') ? line : { ...line, kind: 'context', oldLine: line.newLine };
    });
  return fileOf(path, 'modified', lines);
}

export async function found(file, head = null) {
  return (await createDetectors(head).scan(file)).map(({ code, line }) => [code, line]);
}

export async function answer(code, file, line, head = null) {
  return (await createDetectors(head).examine(code, file, line)).answer;
}
