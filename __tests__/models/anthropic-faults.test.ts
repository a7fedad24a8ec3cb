import { setTimeout as sleep } from 'node:timers/promises';
import { fetch as undiciFetch } from 'undici';
import undiciTimers from 'undici/lib/util/timers.js';
import { API_KEY, connect, modelAt, SUBMIT } from '../support/anthropic-model.js';
import { modelRequest } from '../support/model-requests.js';

const AT_ONCE = { 'retry-after': '0' };
const SLOWLY = { 'retry-after': '20' };
const sendThree = (model) => Promise.all([1, 2, 3].map(() => model.send(modelRequest())));

test.each([
  ...[408, 409, 429, 500, 504, 529].map((status) => [{ status, headers: AT_ONCE }, 1]),
  [{ status: 400, headers: { ...AT_ONCE, 'x-should-retry': 'true' } }, 1],
  [{ status: 502, html: '<h1>Bad gateway</h1>' }, 1],
  [{ fault: 'reset' }, 1],
  [{ fault: 'stream-error' }, 2],
  [{ fault: 'early-end' }, 2],
  [{ fault: 'drop' }, 2],
])('%j is tried again, and every attempt that reported usage is listed', async (fault, billed) => {
  const { model, requests } = await connect([fault]);
  const reply = await model.send(modelRequest());
  expect([reply.kind, requests.length]).toEqual(['turn', 2]);
  expect(reply.calls.map((call) => call.dollars > 0)).toEqual(Array(billed).fill(true));
});

test.each([
  [{ status: 529, message: 'Busy', headers: SLOWLY }, 4, 'overloaded', /overloaded.*529: Busy\); run again later/],
  [{ status: 429, message: 'Slow', headers: SLOWLY }, 4, 'rate-limit', /rate limit.*\(Slow\); run again in 20 seconds/],
  [{ status: 429, headers: { 'retry-after': '3600' } }, 1, 'rate-limit', /run again in 3,600 seconds/],
  [{ status: 500, headers: { 'x-should-retry': 'false' } }, 1, 'overloaded', /HTTP 500/],
  [{ status: 400, message: `Odd\nkey ${API_KEY}.` }, 1, 'rejected', /\(Odd key \[REDACTED\]\)/],
  [{ fault: 'stream-error', type: 'invalid_request_error' }, 1, 'rejected', /rejected the request/],
  [{ html: '<h1>Sign in</h1>' }, 1, 'network', /other than the Anthropic API \(HTTP 200\).*ANTHROPIC_BASE_URL/],
  [{ html: '<h1>Blocked</h1>', status: 403 }, 1, 'network', /other than the Anthropic API \(HTTP 403\)/],
])('%j fails after %d attempts, and the next call is still made', async (fault, attempts, cause, message) => {
  const { model, requests } = await connect(Array(attempts).fill(fault));
  expect((await model.send(modelRequest())).failure).toEqual({ cause, message: expect.stringMatching(message) });
  expect(requests).toHaveLength(attempts);
  expect((await model.send(modelRequest())).kind).toBe('turn');
});

test.each([
  [{ status: 401, message: `Bad key ${API_KEY}` }, 'bad-key', /replace it/],
  [{ status: 403, message: `No access for ${API_KEY}` }, 'bad-key', /use one with access to claude-opus-5-6/],
  [{ status: 402 }, 'no-credit', /no credit/],
  [{ status: 400, message: 'Your credit balance is too low' }, 'no-credit', /no credit/],
  [{ status: 400, message: 'You have reached your specified API usage limits' }, 'spend-cap', /raise it/],
  [
    { status: 429, errorCode: 'enforced_spend_limit_reached', headers: { 'x-should-retry': 'true' } },
    'spend-cap',
    /raise it/,
  ],
  [{ status: 429, errorCode: 'contract_spend_limit_reached' }, 'spend-cap', /raise it/],
  [{ status: 400, message: 'This model requires 30-day data retention' }, 'rejected', /set model to claude-opus-5-5/],
])('after %j no further request is sent', async (fault, cause, message) => {
  const { model, requests } = await connect([fault]);
  const replies = await sendThree(model);
  expect(replies).toEqual(
    Array(3).fill({ kind: 'failure', failure: { cause, message: expect.stringMatching(message) }, calls: [] }),
  );
  expect(JSON.stringify(replies)).not.toContain(API_KEY);
  expect(requests).toHaveLength(1);
});

test('an unknown model names the setting and the nearest known model', async () => {
  const { model, requests } = await connect([], { id: 'claude-sonet-5-6' });
  expect((await sendThree(model))[2].failure).toEqual({
    cause: 'unknown-model',
    message: expect.stringContaining('change the model setting (the nearest known model is claude-sonnet-5-6)'),
  });
  expect(requests).toHaveLength(1);
});

test.each(['', 'two\nlines', 'curly“quote', 'a space'])('the key %j is bad without being sent', async (apiKey) => {
  const { model, requests } = await connect([], { apiKey });
  expect((await model.send(modelRequest())).failure).toEqual({
    cause: 'bad-key',
    message: 'The Anthropic API key is empty or holds characters that no key has; copy it again.',
  });
  expect(requests).toEqual([]);
});

test.each([
  ['ends in /v1', (url) => `${url}/v1`],
  ['has no scheme', (url) => url.replace('http://', '')],
  ['holds a password', (url) => url.replace('//', '//me:hunter2@')],
])('a base URL that %s is named as the cause', async (_, spoil) => {
  const { failure } = await modelAt(spoil((await connect()).url)).send(modelRequest());
  expect(failure).toEqual({ cause: 'network', message: expect.stringContaining('ANTHROPIC_BASE_URL') });
  expect(failure.message).not.toContain('hunter2');
});

test('a dead endpoint is tried for one call, whose failure the others share', async () => {
  const { model, close } = await connect();
  await close();
  const [first, , last] = await sendThree(model);
  expect(first.failure).toEqual({ cause: 'network', message: expect.stringContaining('failed (ECONNREFUSED)') });
  expect(last.failure).toBe(first.failure);
});

test.each([
  ['before its headers', (silence) => silence.then(() => SUBMIT)],
  ['within its stream', (silence) => ({ ...SUBMIT, after: silence })],
])('a server may be silent %s for as long as call-seconds allows', async (_, answerAfter) => {
  // This moves the clock of undici's timeouts. Were they on, they would end the request.
  const silence = async () => {
    for (let minute = 0; minute < 7; minute++) await sleep(5).then(() => undiciTimers.tick(60_000));
  };
  // Node's own fetch has a clock that cannot be moved, so its twin with the same timeouts takes its place.
  const nodesOwn = globalThis.fetch;
  globalThis.fetch = undiciFetch;
  const { model, requests } = await connect(() => answerAfter(silence()));
  const reply = await model.send(modelRequest()).finally(() => (globalThis.fetch = nodesOwn));
  expect([reply.kind, requests.length]).toEqual(['turn', 1]);
});

test.each([
  ['hang', 0],
  ['stall', 1],
])('a %s ends at the deadline', async (fault, billed) => {
  const { model } = await connect([{ fault }], { callSeconds: 1 });
  const { failure, calls } = await model.send(modelRequest());
  expect(failure).toEqual({ cause: 'network', message: expect.stringContaining('answering in 1 second') });
  expect(calls).toHaveLength(billed);
});
