import { manyFiles, untilTestEnds } from '../support/github-pull.js';
import { allThatLeft, API_KEY, INJECTION, openLeaking, openReview, reviewer } from '../support/github-review.js';
import { startOpenAi } from '../support/openai-stand-in.js';
import { expectNotReviewed } from '../support/run-action.js';
import { promptsOf } from '../support/scripted-reviewer.js';

const GATES = ['never', 'block', 'request-changes'];
const NO_KEY = { 'anthropic-api-key': '' };
const AT_ONCE = { 'retry-after': '0' };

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

test('a crash is an error that reaches the commit status', async () => {
  const { run, github } = await openReview({ inputs: { commands: 'true' } });
  const crash = new Promise((_, reject) =>
    github.disturb(/as diff$/, { before: () => reject(new Error('boom')), status: 404 }),
  );
  expectNotReviewed(await run({ crash }), 'ERROR', /crashed \(boom\)/);
  expect(github.statuses).toMatchObject([{ state: 'error' }]);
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
    warnings: [expect.stringContaining(cause), expect.stringContaining('which max-pr-cost will not count')],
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
  ['comment', 'ture', /true or false/],
  ['offline', 'yes', /true or false/],
  ['commands', 'on', /true or false/],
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

describe('the commit status', () => {
  const BLOCKED = { 'a.py': 'a = UNSAFE\n' };
  const COMMANDS = { commands: 'true' };
  const REQUIRED = { 'require-review': 'true' };

  test.each([
    ['a verdict that is let through', {}, 'success', /^BLOCK with 1 finding. Let through by fail-on: never.$/],
    ['no key', NO_KEY, 'success', /^Not reviewed: No API key/],
    ['no key under require-review', { ...NO_KEY, ...REQUIRED }, 'error', /^Not reviewed: No API key/],
    ['a bad key', { 'anthropic-api-key': 'a-key-that-was-revoked' }, 'success', /^Not reviewed: /],
    ['a bad setting', { 'fail-on': 'blok' }, 'error', /^Not reviewed: "blok" is not valid/],
    ['mode: off', { mode: 'off' }, 'success', /^Not reviewed: the mode is off/],
    ['mode: off under require-review', { mode: 'off', ...REQUIRED }, 'failure', /^Not reviewed: /],
    ['silent detectors', { offline: 'true' }, 'success', /^Not reviewed: only the detectors ran/],
  ])('%s sets one status in the colour of the job', async (_, inputs, state, description) => {
    const { run, github, head } = await openReview({ after: BLOCKED, inputs: { ...COMMANDS, comment: 'false' } });
    expect((await run({ inputs })).status).toBe(state === 'success' ? 0 : 1);
    expect(github.statuses).toEqual([
      {
        sha: head,
        context: 'lazycoder',
        state,
        description: expect.stringMatching(description),
        target_url: `${github.serverUrl}/acme/shop/actions/runs/42`,
      },
    ]);
  });

  test.each([
    [{}, 'statusless-token', /add "statuses: write"/],
    [{ fork: true }, 'read-only-token', /"\/lazycoder review" sets it/],
  ])('a status that cannot be set is reported with the remedy (%j)', async (pull, token, remedy) => {
    const { run } = await openReview({ ...pull, inputs: { ...COMMANDS, comment: 'false', 'github-token': token } });
    expect(await run()).toMatchObject({ status: 0, warnings: [expect.stringMatching(remedy)] });
  });

  test('require-review lets through a change in which there is nothing to review', async () => {
    const { run } = await openReview({ after: { 'package-lock.json': '{}\n' }, inputs: REQUIRED });
    expect(await run()).toMatchObject({ status: 0, outputs: { verdict: 'SKIPPED' } });
  });

  test('a draft is skipped unless drafts are asked for', async () => {
    const { run, github, anthropic } = await openReview({ draft: true });
    expect(await run()).toMatchObject({ status: 0, warnings: [expect.stringContaining('is a draft')] });
    expect(await run({ inputs: REQUIRED })).toMatchObject({ status: 1, outputs: { verdict: 'SKIPPED' } });
    expect([...github.comments, ...anthropic.requests]).toEqual([]);
    expect((await run({ inputs: { drafts: 'true' } })).outputs.verdict).toBe('APPROVE');
  });

  test('a red commit stays red through a new title, a return to draft and a run with no key', async () => {
    const { run, github } = await openReview({ after: BLOCKED, inputs: { ...COMMANDS, 'fail-on': 'block' } });
    await run();
    Object.assign(github.pull, { title: 'Another title', draft: true });
    const event = { ...github.event(), action: 'edited', changes: { title: { from: 'Change the shop' } } };
    expect(await run({ event })).toMatchObject({ status: 1, outputs: { verdict: 'BLOCK' } });
    expect(await run({ event, inputs: NO_KEY })).toMatchObject({
      status: 1,
      errors: [expect.stringContaining('still fails')],
    });
    expect(github.statuses.map(({ state }) => state)).toEqual(['failure', 'failure']);
  });

  test('a merge queue gets its status, even under require-review', async () => {
    const { run, github, mergeBase: sha } = await openReview({ inputs: { ...COMMANDS, ...REQUIRED } });
    const result = await run({ event: { merge_group: { head_sha: sha } }, env: { GITHUB_EVENT_NAME: 'merge_group' } });
    expect(result.status).toBe(0);
    expect(github.statuses).toMatchObject([
      { sha, state: 'success', description: expect.stringMatching(/^Not reviewed/) },
    ]);
  });

  test('pull_request_target reviews the head of a fork', async () => {
    const { run, head } = await openReview({ fork: true, after: BLOCKED });
    const { record } = await run({ env: { GITHUB_EVENT_NAME: 'pull_request_target' } });
    expect(record).toMatchObject({ verdict: 'BLOCK', head_sha: head });
  });

  test('a closed pull request is left as it is', async () => {
    const { run, github } = await openReview({ state: 'closed', inputs: { ...COMMANDS, ...REQUIRED } });
    expect(await run()).toMatchObject({ status: 0, summary: expect.stringContaining('is closed') });
    expect(github.requests).toEqual([]);
  });
});

describe('providers', () => {
  const OPENAI_KEY = 'the-chosen-key';
  const OPENAI = { 'openai-api-key': OPENAI_KEY, model: 'gpt-any' };

  async function startServer(apiKey) {
    const server = untilTestEnds(await startOpenAi({ dialect: 'openai', answer: reviewer, apiKey }));
    return { server, env: { OPENAI_BASE_URL: server.url } };
  }

  test('openai-api-key alone chooses OpenAI, is masked, and signs the memory', async () => {
    const review = await openLeaking(OPENAI_KEY);
    const { server, env } = await startServer(OPENAI_KEY);
    const first = await review.run({ inputs: OPENAI, env });
    expect(first).toMatchObject({ warnings: [], record: { provider: 'openai', findings: [{ rule_id: 'R13' }] } });
    expect(first.record.settings[0]).toEqual({ name: 'provider', value: 'openai', origin: 'the input openai-api-key' });
    expect(first.masks).toContain(OPENAI_KEY);
    expect(allThatLeft(review, server, first)).not.toContain(OPENAI_KEY);
    expect((await review.run({ inputs: OPENAI, env })).record.usage.calls).toBe(0);
    expect(review.anthropic.requests).toEqual([]);
  });

  test('max-run-tokens caps a model with no known price', async () => {
    const { run } = await openLeaking('nothing');
    const { server, env } = await startServer(OPENAI_KEY);
    const { summary } = await run({ inputs: { ...OPENAI, 'max-run-tokens': '1000' }, env });
    expect([summary.replaceAll('\\', ''), server.requests]).toEqual([expect.stringContaining('max-run-tokens'), []]);
  });

  test('a placeholder key is neither masked nor trusted to sign', async () => {
    const { run } = await openLeaking('nothing');
    const { env } = await startServer();
    const { warnings, masks } = await run({ inputs: { ...OPENAI, 'openai-api-key': 'ollama' }, env });
    expect([warnings, masks]).toEqual([[expect.stringContaining('state-secret')], ['workflow-token']]);
  });

  test('two keys are an error, and a key for another provider is none', async () => {
    const { run, github, anthropic } = await openReview();
    const { server, env } = await startServer(OPENAI_KEY);
    expect(await run({ inputs: OPENAI, env })).toMatchObject({
      errors: [expect.stringContaining('Both anthropic-api-key and openai-api-key')],
      masks: [API_KEY, OPENAI_KEY, 'workflow-token'],
    });
    const inputs = { ...OPENAI, 'anthropic-api-key': '', provider: 'anthropic' };
    expect((await run({ inputs, env })).warnings).toEqual([expect.stringContaining('set the input anthropic-api-key')]);
    expect([...github.requests, ...anthropic.requests, ...server.requests]).toEqual([]);
  });
});
