import { reviewChange } from '../../src/app/review-change.js';
import { changeOf, GITHUB_TOKEN, settingsWith } from '../support/review-job.js';
import { scriptedModel, scriptedReviewer } from '../support/scripted-reviewer.js';

const FILES = { 'cart.js': [' const old = 1;', '+const added = 2;'] };
const CHECK = { name: 'tests', run: 'make test', ruleId: 'R14', declaredAt: { file: '.lazycoder.yml', line: 3 } };

const ended = (status, detail = '') => [{ name: 'tests', rule_id: 'R14', status, exit_code: null, detail }];
const onLine = (line, rest = {}) => ({
  tool: 'tests',
  ruleId: 'R14',
  path: 'cart.js',
  line,
  message: 'Wrong.',
  ...rest,
});

async function review(checks, diagnostics = [], { answer = scriptedReviewer(), memory = undefined } = {}) {
  const model = answer && scriptedModel(answer);
  const run = await reviewChange({
    change: changeOf(FILES),
    description: null,
    base: null,
    head: null,
    settings: { ...settingsWith(), checks: [CHECK] },
    model,
    credentials: [],
    warnings: [],
    memory,
    toolResults: checks && { checks, diagnostics },
  });
  return { ...run, requests: model?.requests };
}

test.each([
  ['passed', 'APPROVE', true],
  ['failed_on_base', 'APPROVE', true],
  ['failed', 'REQUEST_CHANGES', true],
  ['timed_out', 'REQUEST_CHANGES', false],
  ['not_run', 'REQUEST_CHANGES', false],
  ['other_commit', 'REQUEST_CHANGES', false],
])('a check that ends as %s gives %s', async (status, verdict, complete) => {
  expect((await review(ended(status))).record).toMatchObject({ verdict, complete, checks: [{ status }] });
});

test.each([[undefined], [[]], [[{ ...ended('passed')[0], name: 'other' }]]])(
  'a check with no result did not run: %j',
  async (checks) => {
    expect((await review(checks)).record).toMatchObject({
      complete: false,
      checks: [{ name: 'tests', status: 'not_run' }],
    });
  },
);

test('a failure with no line in the change is cited where the check is declared', async () => {
  const { record } = await review(ended('failed', 'Boom.'), [onLine(1), onLine(9), onLine(2, { path: 'other.js' })]);
  expect(record.findings).toMatchObject([
    { rule_id: 'R14', location: CHECK.declaredAt, quote: 'make test', reason: 'The check "tests" failed. Boom.' },
  ]);
  expect(record.rule_results).toContainEqual(expect.objectContaining({ rule_id: 'R14', outcome: 'fail' }));
});

test('offline, a diagnostic on an added line is the one finding', async () => {
  const { record } = await review(ended('failed'), [onLine(2)], { answer: null });
  expect(record.findings).toMatchObject([
    { tool: 'tests', backed_by: ['check'], location: { file: 'cart.js', line: 2 } },
  ]);
});

test('a diagnostic that triage confirms is the one finding', async () => {
  const { record } = await review(ended('failed'), [onLine(2)]);
  expect(record.findings).toMatchObject([{ backed_by: ['check', 'triage'], location: { file: 'cart.js', line: 2 } }]);
});

test.each([
  ['passed', 'APPROVE'],
  ['failed', 'REQUEST_CHANGES'],
])('triage may refute a diagnostic, and a check that %s still gives %s', async (status, verdict) => {
  const answer = scriptedReviewer({ decide: () => ({ truth: 'refuted' }) });
  const { record } = await review(ended(status), [onLine(2)], { answer });
  expect(record).toMatchObject({ verdict, dismissed: [{ by: 'triage', tool: 'tests' }] });
});

test('a secret in what a tool said reaches neither the model nor the record', async () => {
  const said = `Bad token ${GITHUB_TOKEN}`;
  const { record, requests } = await review(ended('failed', said), [onLine(2, { message: said })]);
  expect(JSON.stringify(requests)).toContain('Bad token');
  expect(JSON.stringify([record, requests])).not.toContain(GITHUB_TOKEN.slice(8));
});

test('a failure is fixed once the check passes, and not while it does not run', async () => {
  const failed = await review(ended('failed'));
  const unrun = await review(ended('not_run'), [], { memory: failed.memory });
  expect(unrun.record.fixed).toEqual([]);
  const { record } = await review(ended('passed'), [], { memory: unrun.memory });
  expect(record).toMatchObject({ verdict: 'APPROVE', fixed: [{ tool: 'tests' }] });
});

test('a diagnostic that arrives after a review of the same code is still judged', async () => {
  const first = await review(ended('not_run'));
  const answer = scriptedReviewer({ decide: () => ({ harm: 'exploit' }) });
  const { record } = await review(ended('passed'), [onLine(2, { ruleId: 'R7' })], { answer, memory: first.memory });
  expect(record.verdict).toBe('BLOCK');
});

test('diagnostics past the fiftieth skip triage and stand', async () => {
  const diagnostics = Array.from({ length: 53 }, (_, index) => onLine(2, { message: `Wrong ${index}.` }));
  const answer = scriptedReviewer({ decide: () => ({ truth: 'refuted' }) });
  const { record } = await review(ended('passed'), diagnostics, { answer });
  expect([record.dismissed.length, record.findings.map(({ backed_by }) => backed_by)]).toEqual([
    50,
    Array(3).fill(['check']),
  ]);
});
