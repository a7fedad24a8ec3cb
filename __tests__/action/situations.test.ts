import { manyFiles } from '../support/github-pull.js';
import { INJECTION, openReview, reviewer } from '../support/github-review.js';
import { promptsOf } from '../support/scripted-reviewer.js';

const GATES = ['never', 'block', 'request-changes'];
const NO_KEY = { 'anthropic-api-key': '' };
const AT_ONCE = { 'retry-after': '0' };

function expectNotReviewed(result, verdict, reason) {
  const failed = verdict === 'ERROR';
  expect(result).toMatchObject({
    status: failed ? 1 : 0,
    outputs: {
      verdict,
      'exit-code': failed ? '3' : '0',
      complete: 'false',
      'report-path': '',
      'sarif-path': '',
      'log-path': '',
    },
    [failed ? 'errors' : 'warnings']: [expect.stringMatching(reason)],
    [failed ? 'warnings' : 'errors']: [],
    stderr: '',
  });
  expect(result.summary).toContain('not reviewed');
  expect(result.summary.replaceAll('\\', '')).toMatch(reason);
  expect(result.stdout).not.toMatch(/\bat .*:\d+:\d+/);
}

test.each([
  ['APPROVE', 'a = 2\n', '0', [0, 0, 0]],
  ['REQUEST_CHANGES', 'a = WRONG\n', '1', [0, 0, 1]],
  ['BLOCK', 'a = UNSAFE\n', '2', [0, 1, 1]],
])('%s meets each gate', async (verdict, code, exitCode, statuses) => {
  const { run } = await openReview({ after: { 'a.py': code } });
  const results = await Promise.all(GATES.map((gate) => run({ inputs: { 'fail-on': gate, comment: 'false' } })));
  expect(results).toMatchObject(
    statuses.map((status) => ({
      status,
      outputs: { verdict, 'exit-code': exitCode, complete: 'true' },
      record: { verdict },
    })),
  );
});

test.each(['never', 'block'])('no key is a skip that asks nobody (fail-on: %s)', async (gate) => {
  const { run, github, anthropic } = await openReview();
  expectNotReviewed(await run({ inputs: { ...NO_KEY, 'fail-on': gate } }), 'SKIPPED', /anthropic-api-key/);
  expect([...github.requests, ...anthropic.requests]).toEqual([]);
});

test.each([
  [{ fork: true }, /from a fork/],
  [{ author: 'dependabot[bot]' }, /Dependabot secrets/],
])('no key names the cause for %j', async (pull, reason) => {
  const { run } = await openReview(pull);
  expectNotReviewed(await run({ inputs: NO_KEY }), 'SKIPPED', reason);
});

test.each([
  ['a bad key', { status: 401, type: 'authentication_error' }, /does not accept the API key/],
  ['no credit', { status: 400, message: 'Your credit balance is too low' }, /no credit/],
  ['a spend cap', { status: 429, type: 'rate_limit_error', errorCode: 'enforced_spend_limit_reached' }, /spend limit/],
  ['a rate limit', { status: 429, type: 'rate_limit_error', headers: AT_ONCE }, /rate limit/],
  ['an overload', { status: 529, type: 'overloaded_error', headers: AT_ONCE }, /overloaded/],
])('%s is a skip, but an error under a gate', async (_, refusal, reason) => {
  const { run, github } = await openReview({ answer: () => refusal });
  const [advisory, gating] = await Promise.all([run(), run({ inputs: { 'fail-on': 'block' } })]);
  expectNotReviewed(advisory, 'SKIPPED', reason);
  expectNotReviewed(gating, 'ERROR', reason);
  expect(github.comments).toEqual([]);
});

test.each([
  ['a broken connection', { answer: () => ({ fault: 'reset' }) }, {}, /connection to .* failed/],
  ['an unknown model', {}, { model: 'claude-sonet-5-6' }, /model setting .* claude-sonnet-5-6/],
  ['a bad setting', {}, { 'max-tokens': 'lots' }, /the input max-tokens/],
  ['a token that GitHub rejects', {}, { 'github-token': 'expired-token' }, /check the input github-token/],
  ['an empty token', {}, { 'github-token': '' }, /github-token is empty/],
])('%s is an error whatever the gate', async (_, options, inputs, reason) => {
  const { run, github } = await openReview(options);
  const results = await Promise.all(['never', 'block'].map((gate) => run({ inputs: { ...inputs, 'fail-on': gate } })));
  for (const result of results) expectNotReviewed(result, 'ERROR', reason);
  expect(github.comments).toEqual([]);
});

test('a crash is an error with no stack trace', async () => {
  const { run } = await openReview();
  const crash = `process.on('newListener', (name) => name === 'uncaughtException' && setTimeout(() => { throw new Error('boom') }))`;
  const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(crash)}`;
  expectNotReviewed(await run({ env: { NODE_OPTIONS } }), 'ERROR', /crashed \(boom\)/);
});

test('a diff that cannot be fetched is an error that names the cause', async () => {
  const { run, github } = await openReview();
  github.disturb(/as diff$/, { status: 503, headers: AT_ONCE, times: Infinity });
  expectNotReviewed(await run(), 'ERROR', /Could not fetch the diff: GitHub answered 503/);
});

test('a large commit that the head has left behind is not reviewed', async () => {
  const { run, github, push } = await openReview({ after: manyFiles(301) });
  const event = github.event();
  push({ 'a.py': 'a = 3\n' });
  expectNotReviewed(await run({ event }), 'SKIPPED', /moved on/);
  expectNotReviewed(await run({ event, inputs: { 'fail-on': 'block' } }), 'ERROR', /moved on/);
});

test('a partly answered review is posted as incomplete, and fails only a gate', async () => {
  const filler = (name) => Array.from({ length: 2500 }, (_, line) => `${name}_${line} = ${line} + 1000000\n`).join('');
  const { run, github } = await openReview({
    after: { 'one/a.py': filler('first'), 'two/b.py': filler('second') },
    answer: (request) => (promptsOf(request)[0].includes('second_2499') ? { status: 400 } : reviewer(request)),
  });
  const incomplete = { outputs: { verdict: 'REQUEST_CHANGES', complete: 'false' }, record: { complete: false } };
  expect(await run()).toMatchObject({ ...incomplete, status: 0 });
  expect(await run({ inputs: { 'fail-on': 'block' } })).toMatchObject({ ...incomplete, status: 1 });
  expect(github.comments).toMatchObject([{ body: expect.stringContaining('incomplete') }]);
});

test.each([
  [{}, 'never', 0, 'pull-requests: write'],
  [{ fork: true }, 'block', 1, 'from a fork'],
])('a token that cannot comment leaves the review in the summary (%j)', async (pull, gate, status, cause) => {
  const { run, github } = await openReview({ ...pull, after: { 'a.py': 'a = UNSAFE\n' } });
  expect(await run({ inputs: { 'github-token': 'read-only-token', 'fail-on': gate } })).toMatchObject({
    status,
    outputs: { verdict: 'BLOCK' },
    warnings: [expect.stringContaining(cause)],
    summary: expect.stringContaining('This line gives the wrong result.'),
  });
  expect(github.comments).toEqual([]);
});

test.each([
  ['push', { ref: 'refs/heads/main' }],
  ['merge_group', { merge_group: { head_sha: 'a'.repeat(40) } }],
])('the %s event is not reviewed', async (name, event) => {
  const { run } = await openReview();
  const result = await run({ event, env: { GITHUB_EVENT_NAME: name } });
  expectNotReviewed(result, 'SKIPPED', new RegExp(`${name} event carries no pull request`));
});

test.each([
  [{ event: { pull_request: { number: 'seven' } } }, /pull_request.number is not valid/],
  [{ env: { GITHUB_REPOSITORY: '' } }, /GITHUB_REPOSITORY is not set/],
])('a damaged environment is an error (%j)', async (options, reason) => {
  const { run } = await openReview();
  expectNotReviewed(await run(options), 'ERROR', reason);
});

test.each([
  ['fail-on', 'blok', /never, block, request-changes/],
  ['mode', 'seperate', /self, separate, off/],
  ['draft-effort', 'hihg', /low, medium, high, xhigh, max/],
  ['provider', 'opnai', /anthropic, bedrock, vertex, openai/],
  ['comment', 'ture', /true, false/],
  ['offline', 'yes', /true, false/],
  ['commands', 'on', /true, false/],
  ['comment-id', 'a --> b', /letters, digits/],
])('%s: %s lists the valid values, even with no key', async (name, value, valid) => {
  const { run } = await openReview();
  expectNotReviewed(await run({ inputs: { ...NO_KEY, [name]: value } }), 'ERROR', valid);
});

describe('with no key', () => {
  test('offline reports what the detectors find, and the gate applies', async () => {
    const { run, github, anthropic } = await openReview({ after: INJECTION });
    expect(await run({ inputs: { ...NO_KEY, offline: 'true', 'fail-on': 'block' } })).toMatchObject({
      status: 1,
      outputs: { verdict: 'BLOCK', 'exit-code': '2', complete: 'false' },
      record: { findings: [{ code: 'security:sql-injection', location: { file: 'users.py', line: 2 } }] },
    });
    expect(github.comments).toMatchObject([{ body: expect.stringContaining('rubric was not evaluated') }]);
    expect(anthropic.requests).toEqual([]);
  });

  test('offline never approves', async () => {
    const { run } = await openReview();
    expect(await run({ inputs: { ...NO_KEY, offline: 'true', 'fail-on': 'request-changes' } })).toMatchObject({
      status: 0,
      outputs: { verdict: 'SKIPPED', 'exit-code': '0' },
      summary: expect.stringContaining('not reviewed'),
    });
  });

  test('mode: off lists the files as skipped and posts nothing', async () => {
    const { run, github } = await openReview({ after: INJECTION });
    expect(await run({ inputs: { ...NO_KEY, mode: 'off', 'fail-on': 'block' } })).toMatchObject({
      status: 0,
      record: { verdict: 'SKIPPED', files: [{ path: 'users.py', status: 'skipped' }] },
      summary: expect.stringContaining('not reviewed'),
    });
    expect(github.comments).toEqual([]);
  });
});
