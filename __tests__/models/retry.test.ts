import { retrier, retryAdvice } from '../../src/models/transport/retry.js';

async function waitsFor(headers, callSeconds = 900) {
  const waits = [];
  const fault = { failure: { cause: 'rate-limit', message: '' }, ...retryAdvice(429, new Headers(headers)) };
  const retrying = retrier({ callSeconds, sleep: async (ms) => void waits.push(ms) });
  await retrying(async () => ({ kind: 'fault', fault, calls: [] }));
  return waits;
}

test.each([undefined, 'soon', '-5'])('with retry-after %s the waits are short and grow', async (value) => {
  const waits = await waitsFor(value && { 'retry-after': value });
  expect(waits.map((ms) => Math.ceil(ms / 500) * 500)).toEqual([500, 1000, 2000]);
});

test('retry-after is obeyed, in seconds or as a date', async () => {
  expect(await waitsFor({ 'retry-after': '20' })).toEqual([20_000, 20_000, 20_000]);
  const [wait] = await waitsFor({ 'retry-after': new Date(Date.now() + 600_000).toUTCString() });
  expect(Math.round(wait / 60_000)).toBe(10);
});

test('a wait that would pass the deadline is not begun', async () => {
  expect(await waitsFor({ 'retry-after': '20' }, 10)).toEqual([]);
});
