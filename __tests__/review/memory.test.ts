import { memorySchema, NO_MEMORY, shrinking } from '../../src/review/memory/memory.js';
import { manyFiles, review, SQL_INJECTION } from '../support/review-job.js';
import { aReview, claimsIn, scriptedReviewer, shownLines, stageOf } from '../support/scripted-reviewer.js';

const CART = { 'app/cart.py': ['+def total(items):', '+    return sum(items[1:])'] };
const EDITED = { 'app/cart.py': [...CART['app/cart.py'], '+rate = 0'] };
const flagging = (...quotes) => scriptedReviewer({ flag: quotes.map((quote) => ({ quote })) });
const finds = flagging('items[1:]');

/** A later run, given the memory of `earlier` as a store would hand it back. */
const after = (earlier, files, answer, { memory = {}, ...options } = {}) =>
  review(files, answer, {
    memory: { ...memorySchema.parse(JSON.parse(JSON.stringify(earlier.memory))), ...memory },
    ...options,
  });
const standing = ({ record }) =>
  record.findings.map(({ location, history }) => `${location.file}:${location.line} ${history}`);

describe('an unchanged unit', () => {
  test('costs no call, in run after run, and decides the same', async () => {
    const first = await review(CART, finds);
    const third = await after(await after(first, CART, finds), CART, finds);
    expect([standing(first), standing(third), third.requests]).toEqual([
      ['app/cart.py:2 new'],
      ['app/cart.py:2 open'],
      [],
    ]);
    expect(third.record).toMatchObject({
      rule_results: first.record.rule_results,
      units: [{ reused: true }],
      usage: { calls: 0 },
    });
    expect(third.memory.dollars).toBeCloseTo(0.02);
  });

  test('costs no call when a rebase moves its lines, and its findings and notes move with them', async () => {
    const files = { 'a.py': [' keep', '-guard()', '+first = items[1]', '+last = items[9]', '+minor = 1'] };
    const flag = [{ quote: 'guard' }, { quote: 'first', end_line: 3 }, { quote: 'last' }, { quote: 'minor' }];
    const decide = ({ id }) => ({ duplicate_of: id === 'C3' ? 'C2' : null, fix_at_once: id !== 'C4' });
    const answer = scriptedReviewer({ flag, decide });
    const { requests, record } = await after(await review(files, answer), files, answer, { start: 41 });
    expect(requests).toEqual([]);
    expect(record).toMatchObject({
      findings: [
        { history: 'open', location: { side: 'old', line: 42 } },
        { history: 'open', location: { side: 'new', line: 42, end_line: 43 }, also_at: [{ line: 43 }] },
      ],
      notes: [{ location: { line: 44 } }],
    });
  });

  test('stays whole when an unrelated file joins', async () => {
    const { requests } = await after(await review(CART, finds), { ...CART, 'app/a.py': ['+a = 1'] }, finds);
    expect(requests.map(shownLines)).toEqual([[expect.objectContaining({ quote: 'a = 1' })]]);
  });

  test('is asked again when what it looked up has changed', async () => {
    const answer = (request) =>
      request.messages.length === 1 ? { tool: 'search', input: { text: 'RATE', path: '' } } : flagging()(request);
    const first = await review(CART, answer, { tree: { 'rates.py': 'RATE = 1\n' } });
    expect(
      (await after(first, CART, answer, { tree: { 'rates.py': 'RATE = 1\n', other: 'x' } })).requests,
    ).toHaveLength(0);
    expect((await after(first, CART, answer, { tree: { 'rates.py': 'RATE = 2\n' } })).requests).toHaveLength(2);
  });

  test('is asked again for a stricter mode, but not for a laxer one', async () => {
    const separate = await after(await review(CART, flagging()), CART, flagging(), { settings: { mode: 'separate' } });
    expect([separate.requests.length, (await after(separate, CART, flagging())).requests.length]).toEqual([1, 0]);
  });

  test('is asked again if it had a gap', async () => {
    const broken = await review(CART, () => ({ kind: 'unusable', reason: 'it refused' }));
    expect((await after(broken, CART, flagging())).record.verdict).toBe('APPROVE');
  });

  test('whose triage failed has its finding as a new one', async () => {
    const refusal = { kind: 'unusable', reason: 'it refused' };
    const broken = await review(CART, (request) => (stageOf(request) === 'triage' ? refusal : finds(request)));
    expect(standing(await after(broken, CART, finds))).toEqual(['app/cart.py:2 new']);
  });

  test('needs no second merge, and gets its finding back when the one that absorbed it is fixed', async () => {
    const [files, options] = [manyFiles(2, 400), { limits: { unit_tokens: 170 } }];
    const answer = scriptedReviewer({ flag: [{ quote: '_0 =' }], merge: [['C1', 'C2']] });
    const again = await after(await review(files, answer, options), files, answer, options);
    expect([again.requests, standing(again)]).toEqual([[], ['src/part0/file0.js:1 open']]);

    const mended = await after(again, { ...files, 'src/part0/file0.js': ['+fine();'] }, answer, options);
    expect(standing(mended)).toEqual(['src/part1/file1.js:1 late']);
  });
});

describe('an earlier finding', () => {
  test.each([
    ['overlooks it', flagging()],
    ['finds it again', finds],
    ['now disagrees', scriptedReviewer({ decide: () => ({ truth: 'refuted' }) })],
    ['gives no answer', () => ({ kind: 'unusable', reason: 'it refused' })],
    ['is not there', null],
  ])('stands, at its new line, when the model %s', async (_, answer) => {
    const first = await review(CART, finds);
    const second = await after(first, EDITED, answer, { start: 21 });
    expect([standing(second), second.record.fixed]).toEqual([['app/cart.py:22 open'], []]);
    expect(second.record.findings[0].fingerprint).toBe(first.record.findings[0].fingerprint);
  });

  test.each([
    ['a copy above it is removed', ['+a', '+b', '+c', '+x = 0', '+d'], ['a.py:4 open']],
    ['a copy is added above it', ['+x = 0', '+a', '+x = 0', '+b', '+c', '+x = 0', '+d'], ['a.py:6 open']],
    ['it is mended and its copy stays', ['+a', '+x = 0', '+b', '+c', '+x = 1', '+d'], []],
  ])('on one of two identical lines is followed when %s', async (_, lines, expected) => {
    const flagLast = (request) =>
      stageOf(request) === 'find'
        ? { tool: 'submit_review', input: aReview(claimsIn(request, [{ quote: 'x = 0' }]).slice(1)) }
        : flagging()(request);
    const first = await review({ 'a.py': ['+a', '+x = 0', '+b', '+c', '+x = 0', '+d'] }, flagLast, {
      memory: NO_MEMORY,
    });
    expect(standing(await after(first, { 'a.py': lines }, flagging()))).toEqual(expected);
  });

  test('absorbs a new wording of itself', async () => {
    const decide = ({ id }) => ({ duplicate_of: id === 'C2' ? 'C1' : null });
    const second = await after(
      await review(CART, finds),
      EDITED,
      scriptedReviewer({ flag: [{ quote: 'def total', rule_id: 'R3' }], decide }),
    );
    expect(standing(second)).toEqual(['app/cart.py:2 open']);
  });

  test.each([
    ['its code changes', { 'app/cart.py': ['+    return sum(items)'] }, flagging(), 'The cited code has changed.'],
    [
      'triage confirms a cure elsewhere',
      EDITED,
      scriptedReviewer({ decide: () => ({ truth: 'fixed', why: 'Callers pad the list.' }) }),
      'Callers pad the list.',
    ],
  ])('is fixed when %s, and stays listed as such', async (_, files, answer, why) => {
    const second = await after(await review(CART, finds), files, answer);
    for (const { record } of [second, await after(second, files, answer)]) {
      expect(record).toMatchObject({ verdict: 'APPROVE', fixed: [{ why }] });
    }
  });

  test('is not called fixed by a run that did not look, and returns afterwards', async () => {
    const off = await after(await review(CART, finds), EDITED, null, { settings: { mode: 'off' } });
    expect(off.record).toMatchObject({ verdict: 'SKIPPED', fixed: [] });
    expect(standing(await after(off, EDITED, flagging()))).toEqual(['app/cart.py:2 open']);
  });

  test('of a detector is fixed when the detector falls silent', async () => {
    const first = await review({ 'a.py': ['+def find(cursor, name):', `+${SQL_INJECTION}`] }, null);
    expect((await after(first, { 'a.py': ['+pass'] }, null)).record.fixed).toMatchObject([
      { code: 'security:sql-injection' },
    ]);
  });

  test('that a maintainer dismissed stays dismissed, with who and why, and costs no triage', async () => {
    const first = await review(CART, finds);
    const dismissals = [
      { fingerprint: first.record.findings[0].fingerprint, who: 'maintainer', why: 'The first is a header.' },
    ];
    const second = await after(first, CART, finds, { memory: { dismissals } });
    const third = await after(second, EDITED, finds);
    for (const { record } of [second, third]) {
      expect(record).toMatchObject({
        verdict: 'APPROVE',
        fixed: [],
        dismissed: [{ by: 'maintainer', who: 'maintainer', why: 'The first is a header.' }],
      });
    }
    expect([second.requests, third.requests.map(stageOf)]).toEqual([[], ['find']]);
  });
});

test('a new finding on a line that was already reviewed is late', async () => {
  const second = await after(await review(CART, flagging()), EDITED, flagging('items[1:]', 'rate = 0'));
  expect(standing(second)).toEqual(['app/cart.py:2 late', 'app/cart.py:3 new']);
});

test('acceptance holds for its commit alone', async () => {
  const first = await review(CART, finds);
  const on = async (sha) => {
    const options = {
      sha,
      tree: {},
      settings: { 'fail-on': 'request-changes' },
      memory: { accepted: { who: 'admin', why: 'Hotfix.', sha: 'a1' } },
    };
    return (await after(first, CART, finds, options)).record.gate;
  };
  expect(await on('a1')).toEqual({
    fail_on: 'request-changes',
    requested_by: null,
    accepted: { who: 'admin', why: 'Hotfix.' },
    fails: false,
  });
  expect(await on('b2')).toMatchObject({ accepted: null, fails: true });
});

test('no memory is so small that it approves what the whole one did not', async () => {
  const [files, options] = [manyFiles(4, 400), { limits: { unit_tokens: 170 } }];
  const first = await review(files, flagging('_0 ='), options);
  const sizes = [];
  for (const memory of shrinking(first.memory)) {
    sizes.push(JSON.stringify(memory).length);
    expect((await review(files, flagging('_0 ='), { memory, ...options })).record.findings).toHaveLength(4);
  }
  expect(sizes).toEqual(sizes.toSorted((a, b) => b - a));
  expect(sizes.at(-1)).toBeLessThan(300);
});
