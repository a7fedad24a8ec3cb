/* What becomes of a finding, its comment and its dismissal over several pushes. */
import { findingId } from '../../src/render/markdown/inline.js';
import { openReview } from '../support/github-review.js';
import { aReview, scriptedReviewer } from '../support/scripted-reviewer.js';

const flag = [{ quote: 'WRONG' }, { quote: 'UNSAFE', rule_id: 'R7' }];
const INPUTS = { commands: 'true', 'fail-on': 'block' };
const dismissal = ({ record }) => `/lazycoder dismiss ${findingId(record.findings[0])} It is meant.`;
const placesOf = (entries) => entries.map(({ location }) => `${location.file}:${location.line}`);

describe('a dismissal', () => {
  test('does not cover a place that only another finding with its cause named', async () => {
    const answer = scriptedReviewer({ flag, decide: () => ({ duplicate_of: 'C1' }) });
    const { run, push, say } = await openReview({ after: { 'a.py': 'a = WRONG\n' }, inputs: INPUTS, answer });
    const first = await run();
    push({ 'a.py': 'a = WRONG\nb = UNSAFE(1)\n', 'c.py': 'c = UNSAFE(2)\n' });
    await run();
    await say('contributor', dismissal(first));
    push({ 'a.py': 'a = WRONG\n' });
    const { status, record } = await run();
    expect([status, placesOf(record.findings)]).toEqual([1, ['c.py:1']]);
  });

  test('covers a place that its finding named, though that alone would be only a note', async () => {
    const answer = scriptedReviewer({
      flag,
      decide: ({ id }) => ({ duplicate_of: 'C1', confidence: id === 'C1' ? 0.9 : 0.6 }),
    });
    const { run, say } = await openReview({ after: { 'a.py': 'a = WRONG\nb = WRONG\n' }, inputs: INPUTS, answer });
    expect((await say('maintainer', dismissal(await run()))).record).toMatchObject({ findings: [], notes: [] });
  });
});

test('the comment of a note that becomes a finding no longer says that it is of no effect', async () => {
  let confidence = 0.6;
  const answer = scriptedReviewer({ flag, decide: () => ({ confidence }) });
  const { run, push, github } = await openReview({ after: { 'a.py': 'a = UNSAFE\n' }, answer });
  await run();
  confidence = 0.9;
  push({ 'a.py': 'a = UNSAFE\nb = 1\n' });
  await run();
  expect(github.inline).toMatchObject([{ body: expect.stringContaining('**High**') }]);
  expect(github.inline[0].body).not.toContain('does not affect the verdict');
});

describe('a finding in a file that the change did not touch', () => {
  const USE = 'import lib\npay(amount, 1)\n';
  const cited = { file: 'use.py', side: 'new', line: 2, quote: 'pay(amount, 1)', reason: 'One too many.' };

  /** The model raises it once, and overlooks it from then on. */
  const open = (before = {}) =>
    openReview({
      before: { 'lib.py': 'def pay(a, b): pass\n', 'use.py': USE, ...before },
      after: { 'lib.py': 'def pay(a): pass\n' },
      answer: (request, index) =>
        index === 0
          ? { tool: 'submit_review', input: aReview([{ ...cited, rule_id: 'R13' }]) }
          : scriptedReviewer()(request),
    });

  test('follows it through a rename, another, and back', async () => {
    const { run, push } = await open();
    const { fingerprint } = (await run()).record.findings[0];
    for (const [from, file] of [
      ['use.py', 'shop.py'],
      ['shop.py', 'store.py'],
      ['store.py', 'use.py'],
    ]) {
      push({ [from]: null, [file]: USE });
      expect((await run()).record).toMatchObject({ findings: [{ fingerprint, location: { file } }], fixed: [] });
    }
  });

  test("meets that file's gate", async () => {
    const { run } = await open({ '.lazycoder.yml': 'paths: { use.py: { fail-on: request-changes } }' });
    expect(await run()).toMatchObject({ status: 1, errors: [expect.stringContaining('fail-on: request-changes')] });
  });
});

test('a finding is not called fixed when its file is renamed and cannot be read', async () => {
  const old = Array.from({ length: 40 }, (_, at) => `v${at} = ${at}\n`).join('');
  const { run, push } = await openReview({ before: { 'a.py': old }, after: { 'a.py': `${old}a = UNSAFE\n` } });
  await run();
  push({ 'a.py': null, 'b.py': `${old}a = UNSAFE\n#\0\n` });
  expect((await run()).record).toMatchObject({ findings: [{ location: { file: 'b.py' } }], fixed: [] });
  push({ 'b.py': `${old}a = UNSAFE\n` });
  expect((await run()).record.findings).toMatchObject([{ history: 'open', location: { file: 'b.py', line: 41 } }]);
});
