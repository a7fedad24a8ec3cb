import { fetchStatusState } from '../../src/github/api/commit-status.js';
import { fetchPullRequest } from '../../src/github/api/pull-request.js';
import { openPull } from '../support/github-pull.js';

const ANY = /./;
const SECONDARY = { status: 403, message: 'You have exceeded a secondary rate limit.' };

test.each([
  ['a 502', { status: 502, times: 2 }, 3],
  ['a dropped connection', { wire: 'drop' }, 2],
  ['a body that breaks off', { wire: 'cut' }, 2],
  ['a 429 with Retry-After', { status: 429, headers: { 'retry-after': '0' } }, 2],
  ['the secondary rate limit', { ...SECONDARY, headers: { 'retry-after': '1' } }, 2],
])('a read is tried again after %s', async (_, fault, requests) => {
  const { github, connect, head } = await openPull();
  github.disturb(ANY, fault);
  expect(await fetchPullRequest(connect(), 7)).toMatchObject({ headSha: head, changedFiles: 1 });
  expect(github.requests).toHaveLength(requests);
});

const inAnHour = String(Math.round(Date.now() / 1000) + 3600);

test.each([
  ['a long Retry-After', { ...SECONDARY, headers: { 'retry-after': '600' } }],
  ['a long Retry-After on a 429', { status: 429, headers: { 'retry-after': '600' } }],
  ['a 403 that only says when to retry', { status: 403, headers: { 'retry-after': '600' } }],
  ['a spent hour', { status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': inAnHour } }],
])('%s is neither waited out nor ignored', async (_, fault) => {
  const { github, connect } = await openPull();
  github.disturb(ANY, fault);
  await expect(fetchPullRequest(connect(), 7)).rejects.toThrow("reached GitHub's rate limit; re-run the job later.");
  expect(github.requests).toHaveLength(1);
});

test('a refusal that repeats the token is quoted with no piece of it', async () => {
  const { github, connect } = await openPull();
  github.disturb(ANY, { status: 422, message: `${'x'.repeat(285)} workflow-token and more` });
  const { message } = await fetchPullRequest(connect(), 7).catch((error) => error);
  expect(message).toContain('GitHub answered 422 (xxx');
  expect(message).not.toContain('workflow');
});

test('a commit status is found beyond the first page', async () => {
  const { github, connect, head } = await openPull();
  for (let job = 0; job < 100; job++) github.statuses.push({ sha: head, context: `job ${job}`, state: 'success' });
  expect(await fetchStatusState(connect(), head, 'lazycoder')).toBeNull();
  github.statuses.push({ sha: head, context: 'lazycoder', state: 'failure' });
  expect(await fetchStatusState(connect(), head, 'lazycoder')).toBe('failure');
});

test('a request that is never answered times out', async () => {
  const { github, connect } = await openPull();
  github.disturb(ANY, { wire: 'hang', times: Infinity });
  await expect(fetchPullRequest(connect('workflow-token', { timeoutSeconds: 0.2 }), 7)).rejects.toThrow(
    /GitHub did not answer \(.*\); check the runner's network and proxy/,
  );
});

test.each([
  ['an unknown token', 'stale', null, 'GitHub rejected the token; check the input github-token'],
  [
    'a missing permission',
    'powerless-token',
    null,
    `GitHub refused (Resource not accessible by integration); add "pull-requests: write" to the workflow's permissions`,
  ],
  ['an outage', 'workflow-token', { status: 503, times: Infinity }, 'GitHub answered 503; re-run the job'],
  [
    'a foreign answer',
    'workflow-token',
    { body: { hello: 'world' } },
    "the answer is not in GitHub's format; check GITHUB_API_URL and any proxy",
  ],
])('%s becomes one sentence with the remedy', async (_, token, fault, sentence) => {
  const { github, connect } = await openPull();
  if (fault) github.disturb(ANY, fault);
  await expect(fetchPullRequest(connect(token), 7)).rejects.toMatchObject({
    name: 'GitHubError',
    message: `Could not read pull request 7: ${sentence}.`,
  });
});
