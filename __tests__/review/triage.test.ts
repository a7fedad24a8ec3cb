import { manyFiles, review } from '../support/review-job.js';
import { aTriage, promptsOf, scriptedReviewer, stageOf } from '../support/scripted-reviewer.js';

const FILES = { 'app/cart.py': ['+first = items[1]', '+last = items[len(items)]', '+# known, will fix later'] };
const ONE = [{ quote: 'items[1]' }];
const TWO = [{ quote: 'items[' }];

const fatesOf = (record) =>
  ['findings', 'notes', 'dismissed', 'unresolved'].flatMap((fate) =>
    record[fate].map((entry) => `${fate} ${entry.rule_id}`),
  );

test.each([
  ['confirmed and worth fixing', {}, {}, 'findings R13', 'REQUEST_CHANGES'],
  ['not worth fixing at once', {}, { confidence: 0.1 }, 'notes R13', 'APPROVE'],
  ['unproven', {}, { truth: 'unproven' }, 'notes R13', 'APPROVE'],
  ['there before', {}, { truth: 'pre_existing' }, 'notes R13', 'APPROVE'],
  ['refuted', {}, { truth: 'refuted' }, 'dismissed R13', 'APPROVE'],
  ['filed too high', { rule_id: 'R4' }, { rule_id: 'R3' }, 'findings R3', 'REQUEST_CHANGES'],
  ['filed too low', {}, { rule_id: 'R4' }, 'findings R4', 'BLOCK'],
  [
    'an exploit that triage would demote and refile',
    { rule_id: 'R7' },
    { harm: 'exploit', confidence: 0.1, rule_id: 'R15' },
    'findings R7',
    'BLOCK',
  ],
  [
    'a loss of data that triage would demote and refile',
    { rule_id: 'R12' },
    { harm: 'data_loss', confidence: 0.1, rule_id: 'R9' },
    'findings R12',
    'BLOCK',
  ],
  ['a loss of data filed as a slip', {}, { harm: 'data_loss' }, 'findings R12', 'BLOCK'],
  ['a refuted exploit', { rule_id: 'R7' }, { harm: 'exploit', truth: 'refuted' }, 'dismissed R7', 'APPROVE'],
])('a candidate that is %s', async (_, claim, decision, fate, verdict) => {
  const { record } = await review(FILES, scriptedReviewer({ flag: [{ ...ONE[0], ...claim }], decide: () => decision }));
  expect([fatesOf(record), record.verdict, record.complete]).toEqual([[fate], verdict, true]);
});

test.each([
  [0.9, ['finding', 'finding', 'finding']],
  [0.75, ['shown', 'finding', 'finding']],
  [0.55, ['folded', 'shown', 'finding']],
  [0.35, ['folded', 'folded', 'shown']],
  [0.1, ['folded', 'folded', 'folded']],
])('a confidence of %d, when quiet, balanced and thorough, gives %j', async (confidence, expected) => {
  const answer = scriptedReviewer({ flag: ONE, decide: () => ({ confidence }) });
  let memory;
  for (const [index, strictness] of ['quiet', 'balanced', 'thorough'].entries()) {
    const run = await review(FILES, answer, { settings: { strictness }, memory });
    const { findings, notes, verdict } = run.record;
    const end = findings.length > 0 ? 'finding' : notes[0].shown ? 'shown' : 'folded';
    expect([end, [...findings, ...notes][0].confidence]).toEqual([expected[index], confidence]);
    expect(verdict).toBe(end === 'finding' ? 'REQUEST_CHANGES' : 'APPROVE');
    // The same answers serve every strictness.
    expect(run.requests).toHaveLength(index === 0 ? 2 : 0);
    memory = run.memory;
  }
});

test('a confirmed exploit is a finding however quiet the review', async () => {
  const answer = scriptedReviewer({ flag: ONE, decide: () => ({ harm: 'exploit', confidence: 0.2 }) });
  expect((await review(FILES, answer, { settings: { strictness: 'quiet' } })).record.verdict).toBe('BLOCK');
});

describe('the mode', () => {
  test('self goes on in the same conversation', async () => {
    const [find, triage] = (await review(FILES, scriptedReviewer({ flag: ONE }))).requests;
    expect(triage.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
    expect(triage.messages[0]).toEqual(find.messages[0]);
  });

  test('separate starts afresh with the change and the claims, at the effort of the review', async () => {
    const settings = { mode: 'separate', 'draft-effort': 'low', 'review-effort': 'max' };
    const { requests, record } = await review(FILES, scriptedReviewer({ flag: ONE }), { settings });
    expect(requests.map(({ effort, messages }) => [effort, messages.length])).toEqual([
      ['low', 1],
      ['max', 1],
    ]);
    expect(requests[1].messages[0].text).toMatch(/\+2 last = [^]*This line gives the wrong result/);
    expect(record).toMatchObject({ mode: 'separate', findings: [{ backed_by: ['model', 'triage'] }] });
  });
});

describe('one root cause', () => {
  test('gives one finding that names the other places', async () => {
    const decide = ({ id }) => ({ duplicate_of: id === 'C1' ? 'c2' : null });
    const { record } = await review(FILES, scriptedReviewer({ flag: TWO, decide }));
    expect(record.findings).toMatchObject([{ location: { line: 2 }, also_at: [{ line: 1 }] }]);
    expect(record.dismissed).toMatchObject([{ why: 'It has the same root cause as app/cart.py:2.' }]);
  });

  test.each([
    ['a note', { confidence: 0.1 }],
    ['a refuted claim', { truth: 'refuted' }],
    ['a lesser finding', {}],
    ['its own duplicate', { duplicate_of: 'C2' }],
  ])('cannot hide an exploit behind %s', async (_, first) => {
    const decide = ({ id }) => (id === 'C1' ? first : { harm: 'exploit', duplicate_of: 'C1' });
    const { record } = await review(FILES, scriptedReviewer({ flag: TWO, decide }));
    expect(record).toMatchObject({ verdict: 'BLOCK', findings: [{ rule_id: 'R7', location: { line: 2 } }] });
  });

  const acrossUnits = (answer) => review(manyFiles(3, 400), answer, { limits: { unit_tokens: 170 } });
  const flag = [{ quote: '_0 =' }];

  test('is merged across units in one further call', async () => {
    const { record } = await acrossUnits(scriptedReviewer({ flag, merge: [['C3', 'C1']] }));
    expect(record.findings.map(({ location, also_at }) => [location.file, also_at.map(({ file }) => file)])).toEqual([
      ['src/part1/file1.js', []],
      ['src/part2/file2.js', ['src/part0/file0.js']],
    ]);
    expect(record.usage).toMatchObject({
      calls: 7,
      dollars: 0.07,
      stages: { find: { calls: 3 }, triage: { calls: 3 }, merge: { calls: 1 } },
    });
  });

  test('stands three times, with a warning, when merging fails', async () => {
    const { record } = await acrossUnits(scriptedReviewer({ flag, merge: [['C1', 'C9']] }));
    expect([record.findings.length, record.complete]).toEqual([3, true]);
    expect(record.warnings).toEqual([expect.stringContaining('Findings were not merged')]);
  });
});

describe('a triage that fails', () => {
  const triaging = (answer) => (request) =>
    stageOf(request) === 'find' ? scriptedReviewer({ flag: TWO })(request) : answer(request);

  test.each([
    ['at the provider', () => ({ kind: 'failure', failure: { cause: 'rate-limit', message: 'Wait.' } })],
    ['by deciding nothing', () => ({ tool: 'submit_triage', input: { decisions: [] } })],
    [
      'by a score out of range',
      (request) => ({ tool: 'submit_triage', input: aTriage(request, () => ({ confidence: 80 })) }),
    ],
    ['by naming no rule', (request) => ({ tool: 'submit_triage', input: aTriage(request, () => ({ rule_id: 'R0' })) })],
  ])('%s leaves the rule unresolved and keeps the candidates', async (_, answer) => {
    const { record } = await review(FILES, triaging(answer));
    expect(fatesOf(record)).toEqual(['unresolved R13', 'unresolved R13']);
    expect(record).toMatchObject({ verdict: 'REQUEST_CHANGES', complete: false, rule_errors: [{ rule_id: 'R13' }] });
    expect(record.rule_results).toHaveLength(16);
  });

  test('for one candidate keeps the other decision, and the review incomplete', async () => {
    const answer = (request) => ({
      tool: 'submit_triage',
      input: { decisions: aTriage(request).decisions.slice(0, 1) },
    });
    const { record, requests } = await review(FILES, triaging(answer));
    expect(promptsOf(requests[2]).at(-1)).toContain('C2 needs exactly one valid decision');
    expect([fatesOf(record), record.complete]).toEqual([['findings R13', 'unresolved R13'], false]);
  });
});

test('the order in which answers arrive changes nothing', async () => {
  const run = async (delayOf) => {
    const answer = async (request, index) => {
      await new Promise((resolve) => setTimeout(resolve, delayOf(index)));
      return scriptedReviewer({ flag: [{ quote: '_0 =' }] })(request);
    };
    const { record } = await review(manyFiles(4, 400), answer, { limits: { unit_tokens: 170 } });
    return { ...record, run_id: '', started_at: '', finished_at: '' };
  };
  expect(await run((index) => 40 - index * 4)).toEqual(await run(() => 0));
});
