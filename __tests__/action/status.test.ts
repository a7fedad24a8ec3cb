import { openReview } from '../support/github-review.js';

const BLOCKED = { 'a.py': 'a = UNSAFE\n' };
const COMMANDS = { commands: 'true' };
const NO_KEY = { 'anthropic-api-key': '' };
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
