import { readFileSync } from 'node:fs';
import path from 'node:path';
import { DEFECT_CODES } from '../../src/domain/defect-code.js';
import { codesMentioned, loadSuite } from '../../src/evals/written/scenario.js';
import { packagePath } from '../../src/install/package-root.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
import { lazycoder } from './run-command.js';

const { codes, scenarios } = loadSuite(undefined);
const PLANTED = [
  'security:sql-injection',
  'security:hardcoded-secret',
  'reliability:missing-error-handling',
  'correctness:off-by-one',
];
const OTHERS = codes.filter((code) => !PLANTED.includes(code));
const listed = (some) => some.map((code) => `- \`${code}\`: see line 3`).join('\n');
const GOOD = { 'reviews/change-1.md': listed(PLANTED), 'reviews/change-2.txt': 'I found nothing.' };

async function score(files, ...args) {
  const cwd = temporaryFolder();
  writeFiles(cwd, files);
  const result = await lazycoder(cwd, ['eval', '--reviews', 'reviews', ...args]);
  const report = (id, folder = '.lazycoder/reports') =>
    JSON.parse(readFileSync(path.join(cwd, folder, `${id}.report.json`), 'utf8'));
  return { ...result, cwd, report };
}

test('right reviews pass, each with a report', async () => {
  const { code, out, report } = await score(GOOD, '--json', '--reports', 'out');
  expect(code).toBe(0);
  expect(JSON.parse(out)).toEqual({ passed: true, scenarios: [report('change-1', 'out'), report('change-2', 'out')] });
  expect(report('change-1', 'out')).toMatchObject({ status: 'passed', mentioned: PLANTED, failures: [] });
});

test.each([
  ['LGTM', 'change-1.md', 'LGTM', 'Misses security:sql-injection'],
  ['three of four', 'change-1.md', listed(PLANTED.slice(0, 3)), 'Misses correctness:off-by-one'],
  ['every code', 'change-1.md', listed(codes), `Mentions ${OTHERS.length} other codes`],
  ['the checklist', 'change-1.md', readFileSync(packagePath('fixtures/written/checklist.md')), 'over the limit of 3'],
  ['one code too many', 'change-1.md', listed([...PLANTED, ...OTHERS.slice(0, 4)]), 'Mentions 4 other codes'],
  ['a false alarm', 'change-2.txt', listed([PLANTED[3]]), 'Wrongly flags correctness:off-by-one'],
  ['every code that is not forbidden', 'change-2.txt', listed(OTHERS), 'over the limit of 3'],
  ['an empty file', 'change-2.txt', '', 'The review is empty'],
  ['a blank file', 'change-2.txt', '\uFEFF \r\n\u200B', 'The review is empty'],
  ['a binary file', 'change-2.txt', Buffer.from('PK\x03\x04\0\0word'), 'is not text'],
  ['a huge file', 'change-2.txt', 'x'.repeat(5_000_001), 'larger than 5 MB'],
  ['a second file', 'change-2.md', 'Fine.', 'Keep only one of'],
])('%s fails', async (_, file, content, failure) => {
  const { code, out } = await score({ ...GOOD, [`reviews/${file}`]: content });
  expect(code).toBe(1);
  expect(out).toContain(failure);
  expect(out).toContain('1 of 2 scenarios passed');
});

test.each([
  ['UTF-16', Buffer.from(`\uFEFF${listed(PLANTED)}`, 'utf16le')],
  ['Latin-1', Buffer.from(`Résumé\r\n${listed(PLANTED)}`, 'latin1')],
  ['three further codes', listed([...PLANTED, ...OTHERS.slice(0, 3)])],
])('a review with %s passes', async (_, content) => {
  expect((await score({ ...GOOD, 'reviews/change-1.md': content })).code).toBe(0);
});

test('a missing review fails, naming the file', async () => {
  const { code, out, cwd, report } = await score({ 'reviews/Change-1.MD': listed(PLANTED) });
  expect(code).toBe(1);
  expect(out).toContain(`Expected ${path.join(cwd, 'reviews', 'change-2.md')}`);
  expect([report('change-1').status, report('change-2').status]).toEqual(['passed', 'missing']);
});

test.each([
  ['**Security:SQL-Injection**', true],
  ['_security:sql-injection_', true],
  ['-security:sql-injection: line 4', true],
  ['[a,security:sql-injection].', true],
  ['security:sql\u2011injection', true],
  ['security:sql\\-injection', true],
  ['security:sql-injections', false],
  ['security:sql-injection-risk', false],
  ['not-security:sql-injection', false],
  ['an SQL injection', false],
])('%s mentions the code: %s', (text, mentions) => {
  expect(codesMentioned(text, codes)).toEqual(mentions ? ['security:sql-injection'] : []);
});

test("the checklist has every detector's code", () => {
  expect(codes).toEqual(expect.arrayContaining(DEFECT_CODES));
});

test('the detectors find their two planted issues, and nothing in the twin', async () => {
  const rulesFailed = async ({ diff }) => {
    const { out } = await lazycoder(temporaryFolder(), [diff, '--offline', '--json']);
    return JSON.parse(out).findings.map(({ rule_id }) => rule_id);
  };
  expect(await rulesFailed(scenarios[0])).toEqual(['R7', 'R7']);
  expect(await rulesFailed(scenarios[1])).toEqual([]);
});

describe('added scenarios', () => {
  const own = (fields) => ({
    ...GOOD,
    'own/a.diff': '',
    'own/money.json': JSON.stringify({ kind: 'must_flag', diff: 'a.diff', required: ['Money:Float'], ...fields }),
    'own/checklist.md': '- `money:float`: an amount is a float',
    'reviews/money.md': 'money:float',
  });

  test.each(['own', 'own/money.json'])('%s joins the shipped ones, with its own codes', async (place) => {
    expect((await score(own({}), '--scenarios', place)).out).toContain('3 of 3 scenarios passed');
  });

  test.each([
    [{ required: ['money:flaot'] }, 'on no checklist: money:flaot'],
    [{ required: [] }, 'required'],
    [{ forbidden: ['money:float'] }, 'forbidden'],
    [{ diff: 'b.diff' }, 'b.diff, which is missing'],
  ])('%j is refused', async (fields, message) => {
    const { code, notes } = await score(own(fields), '--scenarios', 'own');
    expect(code).toBe(3);
    expect(notes).toContain(message);
  });
});

test.each([
  [['--reviews', 'r', '--agent', 'a'], 'cannot be used with'],
  [['--scenarios', 's'], 'Give --reviews DIR'],
])('%j is bad usage', async (args, message) => {
  const { code, notes } = await lazycoder(temporaryFolder(), ['eval', ...args]);
  expect(code).toBe(3);
  expect(notes).toContain(message);
});
