import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { countChanges, linesOf, numberOn } from '../../src/domain/change.js';
import { decodeText } from '../../src/domain/decode.js';
import { lines, outlines, read } from '../diff/reading.js';
import { createRepository } from '../support/repository.js';
import { ROOT } from '../support/run-cli.js';
import { mutatedText, unlessRefused } from './mutations.js';
import { holds } from './seeded.js';

describe('on generated edits', () => {
  const NAMES = ['a.txt', 'a/b.txt', 'b/with space.txt', 'b/é.txt', 'x b/y.txt'];
  const TEXTS = [
    '',
    ' ',
    'one',
    'two',
    'é',
    '-- a/x',
    '++ b/x',
    '@@ -1 +1 @@',
    'diff --git a/x b/x',
    '\\ No newline',
    '- ',
  ];
  const content = fc
    .tuple(
      fc.array(fc.constantFrom(...TEXTS), { maxLength: 30, size: 'max' }),
      fc.constantFrom('\n', '\r\n'),
      fc.boolean(),
    )
    .map(([texts, ending, ended]) => texts.join(ending) + (ended ? ending : ''));
  const tree = fc.tuple(...NAMES.map(() => fc.option(content)));

  test("counts are git's, and each line is in the file at its number", () => {
    const repository = createRepository();
    const commit = (contents) => {
      repository.write(Object.fromEntries(NAMES.map((name) => [name, ''])));
      const files = Object.fromEntries(NAMES.map((name, index) => [name, contents[index]]));
      repository.commit(files);
      return files;
    };
    return holds(20, [tree, tree, fc.constantFrom('-U0', '-U1', '-U3')], (first, second, context) => {
      const sides = { old: commit(first), new: commit(second) };
      const diff = (...options) => repository.git('diff', '--no-renames', ...options, 'HEAD^', 'HEAD');
      const numbers = diff('--numstat', '-z').split('\0').slice(0, -1);
      fc.pre(numbers.length > 0);

      const files = read(diff(context));
      const counted = files.map((file) => [...Object.values(countChanges(file)), file.path].join('\t'));
      expect(counted.sort()).toEqual(numbers.sort());
      for (const file of files) {
        for (const [side, contents] of Object.entries(sides)) {
          const shown = linesOf(file).filter((line) => numberOn(line, side) !== null);
          const actual = contents[file.path]?.split(/\r?\n/);
          expect(shown.map(({ text }) => text)).toEqual(shown.map((line) => actual[numberOn(line, side) - 1]));
        }
      }
    });
  });
});

describe('on damaged input', () => {
  const hunk = (at, id) => [`@@ -${at},3 +${at},3 @@`, ' before', `-old ${id}`, `+added ${id}`, ' after'];
  const plain = (name, id) => [`--- a/${name}`, `+++ b/${name}`, ...hunk(1, id), ...hunk(20, id + 1)];
  const git = (name, id) => [`diff --git a/${name} b/${name}`, 'index 1111111..2222222 100644', ...plain(name, id)];
  const mailHeaders = (...more) => [
    `From ${'a'.repeat(40)} Mon Sep 17 00:00:00 2001`,
    'Subject: [PATCH] Change',
    ...more,
    '',
  ];
  const patches = lines(...git('a.py', 1), ...git('b.py', 3));

  const READABLE = [
    patches,
    lines(...plain('a.py', 1), ...plain('b.py', 3)),
    lines(...mailHeaders(), '---', ...git('a.py', 1), ...git('b.py', 3), '-- ', '2.43.0'),
    lines(`commit ${'a'.repeat(40)}`, '', '    Change', '', ...git('a.py', 1), ...git('b.py', 3)),
  ];
  const ENCODED = [
    lines(...mailHeaders('Content-Transfer-Encoding: base64'), ...btoa(patches).match(/.{1,60}/g)),
    lines(...mailHeaders('Content-Transfer-Encoding: quoted-printable')) + patches.replaceAll('added', 'ad=\nd=65d'),
    lines(...mailHeaders('Content-Type: multipart/mixed; boundary="cut"'), '--cut', '') + patches + lines('--cut--'),
  ];
  const folder = path.join(ROOT, 'fixtures', 'diffs');
  const STORED = readdirSync(folder)
    .filter((name) => name.endsWith('.diff'))
    .map((name) => decodeText(readFileSync(path.join(folder, name))));

  test('every path is listed once and every line has a real number, or the diff is refused', () =>
    holds(1500, [mutatedText([...STORED, ...READABLE, ...ENCODED, ...ENCODED])], async (text) => {
      const files = (await unlessRefused(() => read(text))) ?? [];
      expect(new Set(files.map((file) => file.path)).size).toBe(files.length);
      const numbers = files.flatMap(linesOf).flatMap(({ oldLine, newLine }) => [oldLine ?? 1, newLine ?? 1]);
      expect(numbers.filter((number) => !Number.isSafeInteger(number) || number < 1)).toEqual([]);
    }));

  test('no added line is lost in silence', () =>
    holds(1500, [mutatedText(READABLE, 1)], async (text) => {
      const files = await unlessRefused(() => read(text));
      if (!files || files.some(({ content }) => content === 'unavailable')) return;
      const added = files.flatMap(linesOf).flatMap((line) => (line.kind === 'added' ? `+${line.text}` : []));
      expect(added).toEqual(expect.arrayContaining(text.split('\n').filter((line) => /^\+added \d$/.test(line))));
    }));
});

describe('a line that starts with a plus after a patch', () => {
  const patch = ['--- a/a.py', '+++ b/a.py', '@@ -1 +1 @@', '-old', '+new'];

  test('is refused when it is left of a hunk whose header is damaged', () => {
    expect(() => read(lines(...patch, '@ -9,0 +10 @@', '+lost'))).toThrow('line 7: this added line is in no hunk');
  });

  test.each([
    ['a list after a fence', ['```', 'It is:', '+ shorter', '+ faster']],
    ['a signature', ['-- ', 'Support', '+1 555 0100']],
    ['a Subversion property', ['', 'Property changes on: a.py', '## -0,0 +1,2 ##', '+one', '+two']],
  ])('is passed over in %s', (_, after) => {
    expect(outlines(lines(...patch, ...after))).toEqual(['modified a.py -1:old +1:new']);
  });
});
