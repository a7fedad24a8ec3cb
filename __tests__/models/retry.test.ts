import { connect, SUBMIT } from '../support/anthropic-model.js';
import { modelRequest } from '../support/model-requests.js';

/** A provider that gives `fault` for the first `seconds` of a clock which only the waits move. */
async function failingFor(seconds, fault, options = {}) {
  const waits = [];
  const waited = () => waits.reduce((sum, ms) => sum + ms, 0);
  const sleep = async (ms) => void waits.push(ms);
  const { model, requests } = await connect(() => (waited() < seconds * 1000 ? fault : SUBMIT), { sleep, ...options });
  return { send: () => model.send(modelRequest()), requests, waits, waited };
}

test.each([
  { status: 529 },
  { status: 429 },
  { status: 429, headers: { 'retry-after': '1' } },
  { status: 429, headers: { 'retry-after': 'soon' } },
  { status: 429, headers: { 'retry-after': '-5' } },
  { status: 503, html: '<h1>Unavailable</h1>' },
])('a minute of %j is ridden out', async (fault) => {
  const { send, requests } = await failingFor(60, fault);
  expect((await send()).kind).toBe('turn');
  expect(requests.length).toBeLessThanOrEqual(11);
});

test('a minute of overload in mid-stream is ridden out with no more than four attempts that are billed', async () => {
  const { send } = await failingFor(60, { fault: 'stream-error' });
  const { kind, calls } = await send();
  expect([kind, calls.length]).toEqual(['turn', 4]);
});

test('a longer outage is waited for once, and again only after the provider has answered', async () => {
  let busy = true;
  let waited = 0;
  const { model } = await connect(() => (busy ? { status: 529 } : SUBMIT), { sleep: async (ms) => (waited += ms) });
  const secondsOf = async (isBusy) => {
    [busy, waited] = [isBusy, 0];
    await model.send(modelRequest());
    return waited >= 60_000 && waited < 80_000 ? 'a minute' : Math.round(waited / 1000);
  };
  const seconds = [await secondsOf(true), await secondsOf(true), await secondsOf(false), await secondsOf(true)];
  expect(seconds).toEqual(['a minute', expect.closeTo(3.5, -0.5), 0, 'a minute']);
});

test.each([
  [{ fault: 'reset' }, {}],
  [{ status: 529 }, { patient: false }],
])('%j with %j gets three short waits that grow', async (fault, options) => {
  const { send, waits } = await failingFor(Infinity, fault, options);
  expect((await send()).kind).toBe('failure');
  expect(waits.map((ms) => Math.ceil(ms / 500) * 500)).toEqual([500, 1000, 2000]);
});

test('retry-after is obeyed, in seconds or as a date', async () => {
  const inSeconds = await failingFor(Infinity, { status: 429, headers: { 'retry-after': '20' } });
  const date = new Date(Date.now() + 600_000).toUTCString();
  const asDate = await failingFor(1, { status: 429, headers: { 'retry-after': date } });
  await Promise.all([inSeconds.send(), asDate.send()]);
  expect([inSeconds.waits, Math.round(asDate.waited() / 60_000)]).toEqual([[20_000, 20_000, 20_000], 10]);
});

test('the waits end before call-seconds', async () => {
  const { send, waited } = await failingFor(Infinity, { status: 529 }, { callSeconds: 20 });
  expect((await send()).failure.cause).toBe('overloaded');
  expect(waited()).toBeLessThan(20_000);
});
