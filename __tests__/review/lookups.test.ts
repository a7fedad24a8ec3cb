import { readDiff } from '../../src/diff/read-diff.js';
import { memorySource } from '../../src/sources/memory.js';
import { GITHUB_TOKEN, review } from '../support/review-job.js';
import { promptsOf, scriptedReviewer, stageOf } from '../support/scripted-reviewer.js';

const FILES = { 'app/page.py': [' def page(rows):', '-    return rows', '+    return rows[:limit]'] };
const TREE = {
  'app/page.py': 'limit = 10\n\ndef page(rows):\n    return rows[:limit]\n',
  'app/deep/keys.py': `TOKEN = "${GITHUB_TOKEN}"\n`,
  'README.md': 'Pages.\n',
};
const OPTIONS = { tree: TREE, start: 3 };

async function lookUp(tool, input, options = OPTIONS) {
  const { requests, record } = await review(
    FILES,
    (request, index) => (index === 0 ? { tool, input } : scriptedReviewer()(request)),
    options,
  );
  const [result] = requests[1].messages.at(-1).results;
  return { ...result, lines: result.text.split('\n').slice(1, -1), record };
}

test('a changed file is read whole, with the change marked', async () => {
  const { lines, record } = await lookUp('read_file', { path: 'app/page.py', from_line: 1, to_line: 999 });
  expect(lines).toEqual([
    '"app/page.py" has 4 lines.',
    ' 1 limit = 10',
    ' 2 ',
    ' 3 def page(rows):',
    '-4     return rows',
    '+4     return rows[:limit]',
  ]);
  expect(record.lookups).toMatchObject([
    { tool: 'read_file', query: '{"path":"app/page.py","from_line":1,"to_line":999}' },
  ]);
});

test('lines removed with no context stand where they stood', async () => {
  const hunks = ['@@ -2 +1,0 @@', '-b', '@@ -4,0 +4 @@', '+x', '@@ -6,2 +5,0 @@', '-f', '-g'];
  const diff = Buffer.from(['--- a/list.txt', '+++ b/list.txt', ...hunks, ''].join('\n'));
  const change = readDiff(diff, { diff_bytes: Infinity, files: Infinity });
  const range = { path: 'list.txt', from_line: 1, to_line: 9 };
  const { lines } = await lookUp('read_file', range, { change, tree: { 'list.txt': 'a\nc\nd\nx\ne\n' } });
  expect(lines.slice(1)).toEqual([' 1 a', '-2 b', ' 2 c', ' 3 d', '+4 x', ' 5 e', '-6 f', '-7 g']);
});

test.each([
  ['search', { text: 'limit =', path: '' }, ['Lines that hold "limit =": 1.', 'app/page.py:1: limit = 10']],
  ['list_files', { path: 'README.md' }, ['"README.md" is a file.']],
  [
    'read_file',
    { path: './app/page.py', from_line: 4, to_line: 4 },
    ['"app/page.py" has 4 lines.', '-4     return rows', '+4     return rows[:limit]'],
  ],
  ['list_files', { path: '' }, ['Entries: 2.', 'README.md', 'app/']],
  ['list_files', { path: './app/' }, ['Entries: 2.', 'deep/', 'page.py']],
  ['read_file', { path: 'app/page.py', from_line: 1, to_line: 1 }, ['"app/page.py" has 4 lines.', ' 1 limit = 10']],
  [
    'read_file',
    { path: '../etc/passwd', from_line: 1, to_line: 9 },
    ['"../etc/passwd" cannot be read: there is no such file'],
  ],
  [
    'read_file',
    { path: 'app/deep/keys.py', from_line: 1, to_line: 9 },
    ['"app/deep/keys.py" has 1 lines.', ' 1 TOKEN = "[REDACTED]"'],
  ],
  [
    'search',
    { text: 'TOKEN', path: 'app' },
    ['Lines that hold "TOKEN": 1.', 'app/deep/keys.py:1: TOKEN = "[REDACTED]"'],
  ],
  ['search', { text: 'ghp_Zq8', path: '' }, ['Lines that hold "ghp_Zq8": 0.']],
])('%s %j', async (tool, input, expected) => {
  const { text, lines } = await lookUp(tool, input);
  expect(text).toMatch(/^<untrusted-/);
  expect(lines).toEqual(expected);
});

test('a search with many hits says how many, and goes on where it stopped', async () => {
  const options = { tree: { 'many.py': 'use(it)\n'.repeat(95) } };
  const page = async (skip) => (await lookUp('search', { text: 'use(', path: '', skip }, options)).lines;
  const [first, last] = [await page(0), await page(80)];
  expect([first[0], first.length]).toEqual([
    'Lines that hold "use(": 95. These are 1 to 40; search again with skip 40 for more.',
    41,
  ]);
  expect([last[0], last[1], last.length]).toEqual(['Lines that hold "use(": 95.', 'many.py:81: use(it)', 16]);
});

test('a partial tree says so, and not finding something in it backs nothing', async () => {
  const head = { source: memorySource(TREE), sha: null, partial: true };
  const { lines } = await lookUp('read_file', { path: 'gone.py', from_line: 1, to_line: 9 }, { head });
  expect(lines).toEqual(['"gone.py" cannot be read: this tree holds only some of the files']);

  const { record, requests } = await review(
    FILES,
    scriptedReviewer({ flag: [{ quote: ':limit]', look_for: 'LIMIT' }] }),
    { head },
  );
  expect(promptsOf(requests[0])[0]).toContain('not finding something proves nothing');
  expect(record).toMatchObject({ complete: true, findings: [], notes: [{ backed_by: ['model'], shown: true }] });
});

test('a malformed look-up, or one without a repository, is told so and the review goes on', async () => {
  expect(await lookUp('search', { text: 7 })).toMatchObject({ isError: true, record: { verdict: 'APPROVE' } });
  expect(await lookUp('list_files', { path: '' }, {})).toMatchObject({
    text: expect.stringContaining('no repository'),
    record: { lookups: [] },
  });
});

test.each([
  ['calls', { lookup_calls: 3 }, 3],
  ['bytes', { lookup_bytes: 30 }, 2],
])('a model that never stops looking is cut off by the limit on %s', async (_, limits, served) => {
  const { record, requests } = await review(FILES, () => ({ tool: 'list_files', input: { path: '' } }), {
    ...OPTIONS,
    limits,
  });
  expect([record.lookups.length, requests.length, record.complete]).toEqual([served, served + 2, false]);
  expect(requests[served].messages.at(-1).results[0].text).toContain('budget is spent');
});

describe('a claim that something is missing', () => {
  const claiming = (look_for) => scriptedReviewer({ flag: [{ quote: ':limit]', rule_id: 'R4', look_for }] });

  test.each(['limit', ''])('reaches triage with a look-up (for "%s")', async (name) => {
    const { record, requests } = await review(FILES, claiming(name), OPTIONS);
    expect(requests.map(stageOf)).toEqual(['find', 'triage']);
    expect(promptsOf(requests[1]).at(-1)).toContain('limit = 10');
    expect(record.findings).toMatchObject([{ backed_by: ['model', 'look-up', 'triage'] }]);
  });

  const MANY = { 'app/page.py': Array.from({ length: 30 }, (_, index) => `+use(name_${index})`) };
  const naming = (request) =>
    scriptedReviewer({
      flag: Array.from({ length: 30 }, (_, index) => ({
        quote: `name_${index})`,
        rule_id: 'R4',
        look_for: `name_${index}`,
      })),
    })(request);

  test('gets its look-up however many others want one', async () => {
    const { record } = await review(MANY, naming, { tree: TREE });
    expect([record.verdict, record.complete, record.findings.length]).toEqual(['BLOCK', true, 30]);
  });

  test('is unresolved, and never a note, when the limit on bytes stops its look-up', async () => {
    const { record } = await review(MANY, naming, { tree: TREE, limits: { lookup_bytes: 50 } });
    expect([record.findings.length, record.unresolved.length, record.notes.length]).toEqual([2, 28, 0]);
    expect(record.unresolved[0].why).toContain('Raise limits.lookup-bytes');
  });

  test.each([
    ['reports a failure', () => Promise.resolve({ entries: [], partial: 'GitHub answered 502' })],
    ['throws', () => Promise.reject(new Error('git exited with 128'))],
  ])('is not backed by a search that %s', async (_, search) => {
    const head = { source: { ...memorySource(TREE), search }, sha: null };
    const { record } = await review(FILES, claiming('limit'), { start: 3, head });
    expect(record).toMatchObject({
      complete: false,
      findings: [],
      unresolved: [{ backed_by: ['model'], why: expect.stringContaining('looking that up failed') }],
      lookups: [{ failed: true }],
    });
  });

  test('is only a note when nothing can be looked up', async () => {
    const { record } = await review(FILES, claiming('limit'));
    expect(record).toMatchObject({
      verdict: 'APPROVE',
      notes: [{ why: expect.stringContaining('could not be looked up') }],
    });
  });
});
