import { reviewChange } from '../../src/app/review-change.js';
import { memorySchema, NO_MEMORY, shrinking } from '../../src/review/memory/memory.js';
import { memorySource } from '../../src/sources/memory.js';
import { KEY_BODY, marker, noise } from '../detectors/secrets-samples.js';
import { changeOf, GITHUB_TOKEN, manyFiles, review, settingsWith, SQL_INJECTION } from '../support/review-job.js';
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

test('a finding keeps its ID when its line was stored unmasked and is masked now', async () => {
  const files = { 'pod.yaml': ['+- name: DB_PASSWORD', '+  value: sunshine'] };
  const { memory } = await review({ 'pod.yaml': ['+- name: DB_HOST', files['pod.yaml'][1]] }, flagging('value'));
  const released = { ...memory, findings: memory.findings.map((finding) => ({ ...finding, around: [] })) };
  const { record } = await review(files, flagging(), { memory: released });
  expect(record.findings).toMatchObject([
    { fingerprint: memory.findings[0].fingerprint, history: 'open', quote: '  value: [REDACTED]' },
  ]);
});

test('hashes in the memory stay whole when masking would take them for secrets', async () => {
  const first = await review(CART, finds);
  const { salt, units, findings } = first.memory;
  const credentials = [salt, units[0].key, ...units[0].passages, ...findings[0].around];
  const second = await after(first, CART, finds, { credentials });
  expect(second.memory).toMatchObject({ salt, units, findings: [{ around: findings[0].around }] });
  expect((await after(second, CART, finds)).requests).toEqual([]);
});

describe('a candidate whose triage failed', () => {
  const overloaded = { kind: 'failure', failure: { cause: 'overloaded', message: 'Overloaded.' } };
  const untriaged = () => review(CART, (request) => (stageOf(request) === 'triage' ? overloaded : finds(request)));

  test.each([
    ['overlooks it', flagging()],
    ['raises it again', finds],
  ])('is one finding after a run that %s', async (_, answer) => {
    const { record, memory } = await after(await untriaged(), EDITED, answer);
    expect(record).toMatchObject({
      complete: true,
      findings: [{ location: { line: 2 }, backed_by: ['model', 'triage'] }],
      dismissed: [],
    });
    expect(memory.unresolved).toEqual([]);
  });

  test('outlasts a run with no model', async () => {
    const unread = await after(await untriaged(), CART, null);
    expect(standing(await after(unread, CART, flagging()))).toHaveLength(1);
  });

  test('ends when triage refutes it, or its code is gone', async () => {
    const refuting = scriptedReviewer({ decide: () => ({ truth: 'refuted' }) });
    expect((await after(await untriaged(), CART, refuting)).record.verdict).toBe('APPROVE');
    expect((await after(await untriaged(), { 'b.py': ['+b = 1'] }, flagging())).record.verdict).toBe('APPROVE');
  });
});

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
    const decide = ({ id }) => ({ duplicate_of: id === 'C3' ? 'C2' : null, confidence: id === 'C4' ? 0.1 : 0.9 });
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

  test('is told the month and the other changed files, and is not asked again when those change', async () => {
    const at = (month) => ({ head: { source: memorySource({}), sha: null, month } });
    const first = await review(CART, flagging(), at('2024-01'));
    const { requests } = await after(first, { ...CART, 'b.py': ['+b = 1'] }, flagging(), at('2024-02'));
    expect(requests.map(shownLines)).toEqual([[expect.objectContaining({ quote: 'b = 1' })]]);
    expect(requests[0].messages[0].text).toMatch(/"app\/cart\.py"\n[^]*written in 2024-02/);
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
    ['it is edited and its copy stays', ['+a', '+x = 0', '+b', '+c', '+x = 1', '+d'], ['a.py:5 open']],
    ['it is removed and its copy stays', ['+a', '+x = 0', '+b', '+c', '+d'], []],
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
    ['its code is gone', { 'app/cart.py': ['+total = sum'] }, flagging(), 'The cited code has changed.'],
    [
      'its line is edited, and triage finds it no longer true',
      { 'app/cart.py': ['+def total(items):', '+    return sum(items)'] },
      scriptedReviewer({ decide: () => ({ truth: 'refuted', why: 'All are summed.' }) }),
      'All are summed.',
    ],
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

const dismissing = ({ record }, index = 0) => ({
  memory: { dismissals: [{ fingerprint: record.findings[index].fingerprint, who: 'maintainer', why: 'Intended.' }] },
});

describe.each([
  ['its file is moved', { 'shop/basket.py': CART['app/cart.py'] }, 'shop/basket.py:2'],
  [
    'its function is moved to another file',
    { 'app/cart.py': ['+import sums'], 'app/sums.py': CART['app/cart.py'] },
    'app/sums.py:2',
  ],
  [
    'it gains a trailing comment',
    { 'app/cart.py': ['+def total(items):', '+    return sum(items[1:])  # all of them, we hope'] },
    'app/cart.py:2',
  ],
  [
    'its line is edited',
    { 'app/cart.py': ['+def total(items):', '+    return round(sum(items[1:]))'] },
    'app/cart.py:2',
  ],
  [
    'it is moved and edited',
    { 'b.py': ['+x = 1', '+def total(items):', '+    return round(sum(items[1:]))'] },
    'b.py:3',
  ],
])('when %s', (_, files, place) => {
  test.each([
    ['raises it again', finds],
    ['overlooks it', flagging()],
    ['is not there', null],
  ])('a finding keeps its ID and its dismissal, whether or not the model %s', async (_, answer) => {
    const first = await review(CART, finds);
    const [{ fingerprint }] = first.record.findings;
    const open = await after(first, files, answer);
    expect([standing(open), open.record.findings[0].fingerprint, open.record.fixed]).toEqual([
      [`${place} open`],
      fingerprint,
      [],
    ]);
    const { record } = await after(first, files, answer, dismissing(first));
    expect(record).toMatchObject({ findings: [], fixed: [], dismissed: [{ fingerprint, by: 'maintainer' }] });
  });
});

test("a detector's finding keeps its dismissal through a move and a comment, but not through an edit of its code", async () => {
  const on = (line, path = 'a.py') => ({ [path]: ['+def find(cursor, name, table):', `+${line}`] });
  const first = await review(on(SQL_INJECTION.replace('{name}', '{table}')), null);
  const moved = await after(
    first,
    on(`${SQL_INJECTION.replace('{name}', '{table}')}  # ours`, 'b.py'),
    null,
    dismissing(first),
  );
  expect(moved.record).toMatchObject({ findings: [], fixed: [], dismissed: [{ by: 'maintainer' }] });
  expect((await after(moved, on(SQL_INJECTION, 'b.py'), null)).record.verdict).toBe('BLOCK');
});

test("a secret's dismissal lasts through a move and a comment, but does not cover another secret", async () => {
  const first = await review({ 'a.py': [`+token = "${GITHUB_TOKEN}"`] }, null);
  const moved = await after(first, { 'b.py': [`+token = "${GITHUB_TOKEN}"  # revoked`] }, null, dismissing(first));
  expect(moved.record.findings).toEqual([]);
  const other = { 'a.py': [`+token = "${GITHUB_TOKEN.replace('Zq', 'Kw')}"`] };
  const swapped = await after(first, other, null, dismissing(first));
  expect([standing(swapped), standing(await after(swapped, other, null))]).toEqual([['a.py:1 new'], ['a.py:1 open']]);
});

test.each([
  ['a key file', 'deploy.pem', (line) => `+${line}`],
  ['joined strings', 'key.js', (line) => `+  "${line}\\n" +`],
])("a key's dismissal in %s does not cover another key that opens with the same line", async (_, path, write) => {
  const holding = (body, ...rest) => ({ [path]: [...[marker('BEGIN'), ...body, marker('END')].map(write), ...rest] });
  const first = await review(holding(KEY_BODY), null);
  expect(standing(await after(first, holding(KEY_BODY, '+ending'), null, dismissing(first)))).toEqual([]);
  const other = holding(KEY_BODY.with(2, noise(64, 'other')));
  expect(standing(await after(first, other, null, dismissing(first)))).toEqual([`${path}:2 new`]);
});

test.each([
  ['the model', CART['app/cart.py']],
  ['a detector', ['+def find(cursor, name):', `+${SQL_INJECTION}`]],
])('a dismissed note of %s stays dismissed at no cost, and through a move', async (_, lines) => {
  const doubting = scriptedReviewer({ flag: [{ quote: 'items[1:]' }], decide: () => ({ confidence: 0.6 }) });
  const first = await review({ 'a.py': lines }, doubting);
  const dismissals = [{ fingerprint: first.record.notes[0].fingerprint, who: 'maintainer', why: 'Intended.' }];
  const second = await after(first, { 'a.py': lines }, doubting, { memory: { dismissals } });
  const third = await after(second, { 'a.py': lines }, doubting);
  expect(third.requests).toEqual([]);
  for (const { record } of [third, await after(third, { 'b.py': lines }, doubting)])
    expect(record).toMatchObject({ findings: [], notes: [], dismissed: [{ by: 'maintainer' }] });
});

test('dismissing a note beside a finding of another unit costs no merge', async () => {
  const [files, options] = [manyFiles(2, 400), { limits: { unit_tokens: 170 } }];
  const decide = ({ text }) => ({ confidence: text.includes('file0') ? 0.9 : 0.6 });
  const answer = scriptedReviewer({ flag: [{ quote: '_0 =' }], decide });
  const first = await review(files, answer, options);
  const dismissals = [{ fingerprint: first.record.notes[0].fingerprint, who: 'maintainer', why: 'Intended.' }];
  expect((await after(first, files, answer, { ...options, memory: { dismissals } })).requests).toEqual([]);
});

test('a fix that the author has half applied gives way to that of the later reading', async () => {
  const edits = [
    { file: 'a.py', old: 'import os', new: 'import os\nimport sys', line: 1 },
    { file: 'a.py', old: 'a = argv', new: 'a = sys.argv', line: 2 },
  ];
  const proposing = (edits) => scriptedReviewer({ flag: [{ quote: 'argv' }], decide: () => ({ edits }) });
  const first = await review({ 'a.py': ['+import os', '+a = argv'] }, proposing(edits));
  const half = { 'a.py': ['+import os', '+import sys', '+a = argv'] };
  const second = await after(first, half, proposing(edits.slice(1)));
  for (const { record } of [second, await after(second, half, flagging())])
    expect(record.findings).toMatchObject([{ history: 'open', edits: [{ line: 3, added: ['a = sys.argv'] }] }]);
});

describe('an edit outlasts a run that could not read it', () => {
  const refusing = () => ({ kind: 'unusable', reason: 'it refused' });

  test('so an exploit does not slip under the dismissal of the line as it was', async () => {
    const on = (name) => ({ 'a.py': ['+def find(cursor, name, table):', `+${SQL_INJECTION.replace('{name}', name)}`] });
    const first = await review(on('{table}'), flagging());
    const failed = await after(first, on('{name}'), refusing, dismissing(first));
    expect((await after(failed, on('{name}'), flagging())).record.verdict).toBe('BLOCK');
  });

  test('so triage can still see that it was the cure', async () => {
    const cured = { 'app/cart.py': ['+def total(items):', '+    return sum(items)'] };
    const failed = await after(await review(CART, finds), cured, refusing);
    const { record } = await after(failed, cured, scriptedReviewer({ decide: () => ({ truth: 'refuted' }) }));
    expect(record).toMatchObject({ verdict: 'APPROVE', fixed: [{ quote: '    return sum(items[1:])' }] });
  });
});

describe('a cure in another file', () => {
  const curing = scriptedReviewer({ decide: () => ({ truth: 'fixed' }) });

  test('is seen when a push applies the proposed fix there', async () => {
    const edits = [{ file: 'conf.py', old: 'x', new: 'y', line: 1 }];
    const first = await review(CART, scriptedReviewer({ flag: [{ quote: 'items[1:]' }], decide: () => ({ edits }) }));
    expect((await after(first, { ...CART, 'conf.py': ['-x', '+y'] }, curing)).record.fixed).toHaveLength(1);
  });

  test('does not outlast the push that takes it back', async () => {
    const files = (...guard) => ({ 'a.py': ['+run(check(v))'], 'b.py': ['+def check(v):', ...guard, '+  return v'] });
    const cured = await after(await review(files(), flagging('run(')), files('+  assert safe(v)'), curing);
    const undone = await after(cured, files(), flagging('run('));
    expect([cured.record.verdict, standing(undone), undone.record.fixed]).toEqual(['APPROVE', ['a.py:1 late'], []]);
  });
});

test.each([
  ['leaves with its file', { 'b.py': ['+b = 1'] }, { findings: [], fixed: [{ tool: 'lint' }] }],
  ['moves with it', { 'b.py': CART['app/cart.py'] }, { findings: [{ location: { file: 'b.py' } }], fixed: [] }],
])('the finding of a tool that has not run again %s', async (_, files, expected) => {
  const checks = [{ name: 'lint', ruleId: 'R13', run: 'lint', declaredAt: { file: '.lazycoder.yml', line: 1 } }];
  const diagnostics = [{ tool: 'lint', ruleId: 'R13', path: 'app/cart.py', line: 1, message: 'It is unused.' }];
  const { memory } = await review(CART, null, { toolResults: { checks: [], diagnostics } });
  const job = { description: null, base: null, head: null, model: null, credentials: [], warnings: [], memory };
  const { record } = await reviewChange({ ...job, change: changeOf(files), settings: { ...settingsWith(), checks } });
  expect(record).toMatchObject({ complete: false, ...expected });
});

describe('a dismissal', () => {
  const exploit = { quote: 'run(', rule_id: 'R7' };
  const A = { 'a.py': ['+run(trusted)'] };
  const joining =
    (first) =>
    ({ id }) => ({ harm: 'exploit', duplicate_of: id === first ? null : first });

  test.each([
    ['triage, in the same file', { 'a.py': [...A['a.py'], '+x = 1', '+run(request)'] }, { decide: joining('C2') }],
    ['the merge, in another file', { ...A, 'b.py': ['+run(request)'] }, { merge: [['C1', 'C2']] }],
  ])('does not cover a new place that is given the same cause by %s', async (_, files, script) => {
    const first = await review(A, scriptedReviewer({ flag: [exploit] }));
    const answer = scriptedReviewer({ flag: [exploit], ...script });
    const second = await after(first, files, answer, dismissing(first));
    for (const { record } of [second, await after(second, files, answer)])
      expect(record).toMatchObject({
        verdict: 'BLOCK',
        findings: [{ quote: 'run(request)' }],
        dismissed: [{ by: 'maintainer' }],
      });
  });

  test.each([
    ['a new wording of its defect', joining('C2'), 'APPROVE'],
    ['no other defect on its line', () => ({}), 'BLOCK'],
  ])('covers %s', async (_, decide, verdict) => {
    const first = await review(A, scriptedReviewer({ flag: [exploit] }));
    const answer = scriptedReviewer({ flag: [{ ...exploit, reason: 'It runs as root.' }], decide });
    const files = { 'a.py': [...A['a.py'], '+x = 1'] };
    const second = await after(first, files, answer, dismissing(first));
    expect([second.record.verdict, (await after(second, files, answer)).record.verdict]).toEqual([verdict, verdict]);
  });
});

describe('a finding outside the diff', () => {
  const tree = { 'app/bill.py': 'import cart\ndue = cart.total(prices)\n' };
  const answer = scriptedReviewer({ flag: [{ quote: 'items[1:]', file: 'app/bill.py' }] });
  const citing = (request) => {
    const reply = answer(request);
    for (const finding of reply.input.findings ?? []) finding.quote = 'due = cart.total(prices)';
    return reply;
  };

  test('stands at no cost, follows its line, and ends when triage sees the cure or the line is gone', async () => {
    const first = await review(CART, citing, { tree });
    expect((await after(first, CART, flagging(), { tree })).requests).toEqual([]);
    const second = await after(first, CART, flagging(), { tree: { 'app/bill.py': `# Bills\n${tree['app/bill.py']}` } });
    expect(standing(second)).toEqual(['app/bill.py:3 open']);
    expect(standing(await after(second, EDITED, flagging(), { tree }))).toEqual(['app/bill.py:2 open']);

    const cured = await after(second, EDITED, scriptedReviewer({ decide: () => ({ truth: 'fixed' }) }), { tree });
    const gone = await after(second, CART, flagging(), { tree: {} });
    for (const { record } of [cured, gone]) expect([record.verdict, record.fixed.length]).toEqual(['APPROVE', 1]);
  });

  test('is kept as a note too, for as long as the answer that raised it', async () => {
    const doubting = scriptedReviewer({ decide: () => ({ confidence: 0.6 }) });
    const first = await review(CART, (request) => (stageOf(request) === 'find' ? citing : doubting)(request), { tree });
    const third = await after(await after(first, CART, flagging(), { tree }), CART, flagging(), { tree });
    expect([third.requests, third.record.notes]).toMatchObject([[], [{ shown: true, placement: 'file' }]]);
    expect((await after(third, EDITED, flagging(), { tree })).record.notes).toEqual([]);
  });
});

describe('a push', () => {
  const bytesOf = ({ requests }) => JSON.stringify(requests).length;
  const quotesIn = ({ requests }) =>
    requests
      .filter((request) => stageOf(request) === 'find')
      .flatMap(shownLines)
      .map(({ quote }) => quote.trim());

  test('to one file of 40 sends at most a quarter of the bytes, and findings elsewhere stand', async () => {
    const [files, answer] = [manyFiles(40, 1200), flagging('value_7_3 ', 'value_21_3 ')];
    const first = await review(files, answer);
    const second = await after(
      first,
      { ...files, 'src/part2/file2.js': [...files['src/part2/file2.js'], '+more();'] },
      answer,
    );
    expect(bytesOf(second)).toBeLessThanOrEqual(bytesOf(first) / 4);
    expect(quotesIn(second).filter((quote) => !/value_2_|more/.test(quote))).toEqual([]);
    expect(second.record).toMatchObject({ complete: true, findings: [{ history: 'open' }, { history: 'open' }] });
  });

  test('of one line to a file of 2,000 shows only the stretch round it, push after push', async () => {
    const [[path, lines]] = Object.entries(manyFiles(1, 80_000));
    let run = await review({ [path]: lines }, flagging());
    for (const at of [900, 20, 1500]) {
      lines.splice(at, 0, `+added(${at});`);
      run = await after(run, { [path]: lines }, flagging());
      expect([run.record.verdict, quotesIn(run)]).toEqual(['APPROVE', expect.arrayContaining([`added(${at});`])]);
      expect(quotesIn(run).length).toBeLessThan(200);
    }
    expect((await after(run, { [path]: lines }, flagging())).requests).toEqual([]);
  });

  const PAIR = {
    'order.py': ['+due = tax_on(net)'],
    'rates.py': ['+def tax_on(gross):', '+    return 0'],
    'other.py': ['+x = 1'],
  };

  test.each([
    ['changes a function that it calls', { ...PAIR, 'rates.py': ['+def tax_on(net):', '+    return 0'] }, flagging()],
    [
      'takes a file beside it out of the change',
      { 'order.py': PAIR['order.py'], 'other.py': PAIR['other.py'] },
      flagging(),
    ],
    [
      'changes the body of a function that its finding names',
      { ...PAIR, 'rates.py': ['+def tax_on(gross):', '+    return 1'] },
      flagging('due ='),
    ],
  ])('has unchanged code read again when it %s', async (_, files, answer) => {
    expect(quotesIn(await after(await review(PAIR, answer), files, answer))).toContain('due = tax_on(net)');
  });

  test('has a finding looked at again when it changes a file that was looked up for it', async () => {
    const flag = [{ quote: 'due =', look_for: 'LIMIT' }];
    const first = await review(PAIR, scriptedReviewer({ flag }), { tree: { 'other.py': 'x = 1\n' } });
    const files = { ...PAIR, 'other.py': ['+x = LIMIT'] };
    const { record } = await after(first, files, scriptedReviewer({ decide: () => ({ truth: 'fixed' }) }), {
      tree: { 'other.py': 'x = LIMIT\n' },
    });
    expect([record.verdict, record.fixed.length]).toEqual(['APPROVE', 1]);
  });

  test('has a whole unit read again if that had abstained', async () => {
    const input = aReview([], { R4: 'insufficient_context' }, [{ rule_id: 'R4', what: 'The caller.' }]);
    const first = await review(PAIR, () => ({ tool: 'submit_review', input }));
    expect((await after(first, { ...PAIR, 'other.py': ['+x = 2'] }, flagging())).record.verdict).toBe('APPROVE');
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
