import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { readDiff, readPastedDiff } from '../../src/diff/read-diff.js';
import { InputError } from '../../src/domain/errors.js';
import { LIMITS, lines, outlines, read } from './reading.js';

const header = (name) => lines(`diff --git a/${name} b/${name}`, 'index 1111111..2222222 100644');
const names = (name) => lines(`--- a/${name}`, `+++ b/${name}`);
const patch = (name) => header(name) + names(name) + lines('@@ -1,2 +1,2 @@', ' one', '-two', '+three');
const DIFF = patch('x');

test.each([
  ['a line beyond the count', DIFF + lines('+hidden'), /line 9: the hunk has more lines/],
  ['a line beyond the count, after context', DIFF + lines(' four', '', '+hidden'), /more lines/],
  ['a line after a signature mark', DIFF + lines('-- ', '+hidden'), /more lines/],
  ['too few lines', DIFF.replace('+three\n', '') + patch('y'), /damaged at line 8/],
  ['a hunk after prose', DIFF + lines('and', '@@ -5 +5 @@', '-a', '+b'), /no `---`/],
  ['overlapping hunks', DIFF + lines('@@ -1 +1 @@', '-a', '+b'), /overlaps/],
  ['a hunk without numbers', names('x') + lines('@@', '-a', '+b'), /no line numbers/],
  ['one indented file', DIFF + patch('y').replace(/^(?=.)/gm, '  '), /indented/],
  ['context format', lines('*** a', '--- b', '***************', '*** 1 ****', '! x'), /context-format/],
  ['normal format after a unified diff', DIFF + lines('2c2', '< a', '---', '> b'), /normal-format/],
  ['side by side', lines('one\t\t\tone', 'two\t\t      |\tthree'), /side-by-side/],
  ['names only', lines('src/x.py', 'README.md'), /only file names/],
  ['names and statuses', lines('M\tsrc/x.py'), /only file names/],
  ['numstat', lines('1\t2\tsrc/x.py'), /statistics/],
  ['a log without patches', lines('commit 1234567', '', '    Fix'), /Add -p/],
  ['a compressed diff', gzipSync(DIFF), /binary/],
])('refuses %s', (_, input, cause) => {
  expect(() => read(input)).toThrow(cause);
});

test('refuses a diff cut anywhere inside a file', () => {
  const second = patch('y');
  for (let length = 1; length < second.length; length++) {
    expect(() => read(DIFF + second.slice(0, length))).toThrow(InputError);
  }
});

test('a pasted diff may end inside its last changed line, with a warning, and nowhere earlier', () => {
  const whole = DIFF + patch('y');
  for (let length = DIFF.length + 1; length < whole.length; length++) {
    const reading = () => readPastedDiff(Buffer.from(whole.slice(0, length)), LIMITS);
    if (length > whole.lastIndexOf('+three')) expect(reading().warnings).toHaveLength(1);
    else expect(reading).toThrow(InputError);
  }
});

test('keeps a file whose lines were left out, as unavailable', () => {
  expect(outlines(header('y') + DIFF)).toEqual(['modified y unavailable', 'modified x -2:two +2:three']);
});

test('states the limit that was passed', () => {
  const bytes = Buffer.from(DIFF + patch('y'));
  expect(readDiff(bytes, { diff_bytes: bytes.length, files: 2 }).files).toHaveLength(2);
  expect(() => readDiff(bytes, { ...LIMITS, files: 1 })).toThrow(/limit of 1 file\./);
  expect(() => readDiff(bytes, { ...LIMITS, diff_bytes: 10 })).toThrow(/limit of 10 bytes/);
});

test.each(['diff --git ', '--- ', 'Subject: ', 'Only in ', '* ', '@@ -', 'Date: ', ''])(
  'comes to an end on a 5 MB line that starts with "%s"',
  (start) => {
    for (const filler of [' ', 'a/', '1', '\x1b[']) {
      expect(() => read(`${start}${filler.repeat(5_000_000 / filler.length)}\n`)).toThrow(InputError);
    }
  },
);

test('any jumble of diff lines is read with each path once, or refused', () => {
  const pieces = [
    ...[DIFF, patch('y'), ...DIFF.split(/(?<=\n)/), 'commit 1234567\n', 'Index: x\n', 'Only in a: x\n', '\n', '"'],
    ...['rename from x\nrename to y\n', 'new file mode 100644\n', 'deleted file mode 120000\n', 'Subject: x\n'],
  ];
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (parts) => {
    let paths;
    try {
      paths = read(parts.join('')).map((file) => file.path);
    } catch (error) {
      return error instanceof InputError;
    }
    return new Set(paths).size === paths.length;
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
