import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { proveCorpus } from '../../src/evals/corpus/prove.js';
import { ownCorpusFile, readCorpus } from '../../src/evals/corpus/rows.js';
import { evalsConfig } from '../../src/evals/evals-config.js';
import { temporaryFolder } from '../support/repository.js';

const file = path.join(temporaryFolder(), 'changes.jsonl');

const defect = { file: 'a.py', side: 'new', line: 3, end_line: 4, description: 'It crashes.' };
const first = {
  id: 'one',
  repo: 'acme/shop',
  base: 'a'.repeat(40),
  head: 'b'.repeat(40),
  language: 'Python',
  part: 'tuning',
  kind: 'clean',
  origin: 'history',
  fix: null,
  defects: [],
};
const second = (fields) => JSON.stringify({ ...first, id: 'two', head: 'c'.repeat(40), ...fields });
const failures = (proof) => proof.checks.flatMap(({ claim, holds }) => (holds ? [] : claim));

function read(content) {
  writeFileSync(file, content);
  return readCorpus(file);
}

test.each([
  ['{', 'not JSON'],
  [second({ id: 'one' }), 'conflicts with line 1, which has the id one'],
  [second({ head: first.head }), 'conflicts with line 1, which has the change'],
  [second({ repo: 'Acme/Shop', part: 'test' }), 'conflicts with line 1, which has acme/shop in the tuning part'],
  [second({ defects: [defect] }), 'a clean row has no defects'],
  [second({ kind: 'defective' }), 'a defective row needs a defect'],
  [second({ kind: 'defective', defects: [{ ...defect, end_line: 2 }] }), 'defects[0]: it ends before it starts'],
  [second({ repo: 'acme/..' }), 'repo: give it as owner/name'],
  [second({ base: 'main' }), 'base: give a full commit hash'],
])('a bad row is named by file and line: %#', async (row, problem) => {
  await expect(read(`${JSON.stringify(first)}\n\n${row}\n`)).rejects.toThrow(`${file}:3: ${problem}`);
});

test('an empty corpus is refused', async () => {
  await expect(read('\n')).rejects.toThrow('has no rows');
});

test.each(['utf8', 'utf16le'])('a %s file with a byte order mark and CRLF reads the same', async (encoding) => {
  expect(await read(Buffer.from(`\uFEFF${JSON.stringify(first)}\r\n\r\n`, encoding))).toEqual([first]);
});

test('lines may end in CR, and spaces make no other language', async () => {
  expect(await read(Buffer.from(`\r${JSON.stringify({ ...first, language: ` ${first.language} ` })}\r`))).toEqual([
    first,
  ]);
});

test('the corpus that ships is proved', async () => {
  expect(failures(proveCorpus(await readCorpus(ownCorpusFile()), true, evalsConfig()))).toEqual([]);
});

test('only the corpus that ships must be large', () => {
  const rows = [{ ...first, language: 'Go' }];
  expect(failures(proveCorpus(rows, false, evalsConfig()))).toEqual([]);
  expect(failures(proveCorpus(rows, true, evalsConfig()))).toEqual([
    'at least 40 defective changes',
    'at least 30 clean changes',
    'at least 4 languages',
    'Python among them',
  ]);
});
