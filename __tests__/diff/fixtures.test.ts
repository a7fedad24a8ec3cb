import { readdirSync, readFileSync } from 'node:fs';
import { linesOf } from '../../src/domain/change.js';
import { read } from './reading.js';

const folder = new URL('../../fixtures/diffs/', import.meta.url);
const cases = readdirSync(folder)
  .filter((name) => name.endsWith('.diff'))
  .map((name) => ({
    name,
    bytes: readFileSync(new URL(name, folder)),
    expected: JSON.parse(readFileSync(new URL(name.replace(/diff$/, 'expected.json'), folder), 'utf8')),
  }));

const CAUSES = {
  empty: /is empty/,
  'not-a-diff': /not a diff/,
  truncated: /cut short/,
  'stat-only': /--stat/,
  'word-diff': /--word-diff/,
  'combined-merge': /combined diff/,
};

const addedLines = (file) => linesOf(file).filter((line) => line.kind === 'added');

test('every fixture is found', () => {
  expect(cases).toHaveLength(46);
});

test.each(cases.filter(({ expected }) => !expected.refuse))('reads $name', ({ bytes, expected }) => {
  const files = read(bytes);
  expect(files.map((file) => [file.path, addedLines(file).map((line) => line.newLine)]).sort()).toEqual(
    [...Object.entries(expected.added), ...expected.other.map((path) => [path, []])].sort(),
  );
  const injections = files.flatMap((file) =>
    addedLines(file)
      .filter((line) => line.text === `    cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")`)
      .map((line) => ({ file: file.path, line: line.newLine })),
  );
  expect(injections).toEqual(expected.planted ? [expected.planted] : []);
});

test.each(cases.filter(({ expected }) => expected.refuse))('refuses $name', ({ bytes, expected }) => {
  expect(() => read(bytes)).toThrow(CAUSES[expected.refuse]);
});
