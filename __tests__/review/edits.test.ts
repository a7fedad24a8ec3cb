import { review } from '../support/review-job.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

const CHANGE = { 'cart.py': ['+import os', '+total = fsum(prices)'] };
const TREE = { 'cart.py': 'import os\ntotal = fsum(prices)\n', 'tax.py': 'rate = 0\nrate = 0\nrest = 1\n' };
const CALL = { file: 'cart.py', line: 2, old: 'total = fsum(prices)', new: 'total = math.fsum(prices)' };
const IMPORT = { file: 'cart.py', line: 1, old: 'import os', new: 'import math\nimport os' };

const proposing = (...edits) => scriptedReviewer({ flag: [{ quote: 'fsum' }], decide: () => ({ edits }) });
const findingFor = async (edits, options) =>
  (await review(CHANGE, proposing(...edits), { tree: TREE, ...options })).record.findings[0];

test('a single edit of the cited line is also given as fix', async () => {
  expect(await findingFor([CALL])).toMatchObject({
    edits: [{ file: 'cart.py', line: 2, end_line: 2, removed: [CALL.old], added: [CALL.new] }],
    fix: CALL.new,
    fix_checked: true,
  });
});

test('several edits are found by their text, in any file, and give no fix', async () => {
  const { edits, edits_checked, fix } = await findingFor([
    CALL,
    IMPORT,
    { file: 'tax.py', line: 40, old: 'rest = 1', new: '' },
  ]);
  expect([edits.map(({ file, line }) => `${file}:${line}`), edits_checked, fix]).toEqual([
    ['cart.py:2', 'cart.py:1', 'tax.py:3'],
    true,
    null,
  ]);
});

test.each([
  ['quotes no line', { ...IMPORT, old: 'import sys' }],
  ['could be at either of two lines', { file: 'tax.py', line: 40, old: 'rate = 0', new: 'rate = 1' }],
  ['names no file of the tree', { ...IMPORT, file: '../cart.py' }],
  ['overlaps another', { ...CALL, new: 'total = 0' }],
  ['would write a mask', { ...IMPORT, new: 'key = "[REDACTED]"' }],
  ['is too long', { ...IMPORT, new: 'x = 1\n'.repeat(1000) }],
])('if one edit %s, the finding stays and has no edit at all', async (_, edit) => {
  expect(await findingFor([CALL, edit])).toMatchObject({ edits: [], edits_checked: false, fix: null });
});

test('edits that break a file are advice only', async () => {
  expect(await findingFor([CALL, { ...IMPORT, new: 'import (' }])).toMatchObject({
    edits: [{}, {}],
    edits_checked: false,
  });
});

test('edits move with their finding on a later push', async () => {
  const { memory } = await review(CHANGE, proposing(CALL, IMPORT), { tree: TREE });
  const tree = { 'cart.py': `# Prices\n${TREE['cart.py']}` };
  const { record } = await review({ 'cart.py': ['+# Prices', ...CHANGE['cart.py']] }, proposing(), { tree, memory });
  expect(record.findings).toMatchObject([{ history: 'open', edits: [{ line: 3 }, { line: 2 }], edits_checked: true }]);
});
