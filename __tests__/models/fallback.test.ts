import { dollarsFor } from '../../src/domain/model-catalog.js';
import { API_KEY, catalog, connect } from '../support/anthropic-model.js';
import { openReview, reviewer } from '../support/github-review.js';
import { answer, reviewBy } from '../support/provider-runs.js';
import { temporaryFolder } from '../support/repository.js';
import { runCli } from '../support/run-cli.js';
import { stageOf } from '../support/scripted-reviewer.js';

const [FIRST, FALLBACK] = ['claude-opus-5-6', 'claude-opus-4-8'];
const REFUSAL = { stopReason: 'refusal', category: 'cyber' };
const WARNING = `${FIRST} refused to answer on part of the change, so ${FALLBACK} reviewed that part.`;

const refusingAt = (stage) => (body) => (body.model === FIRST && stageOf(body) === stage ? REFUSAL : answer(body));
const review = ({ url }, ...args) => reviewBy(runCli, args, { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: url });

const costOf = ({ body, usage }) => {
  const { input_tokens, output_tokens } = usage;
  const cache = {
    cache_read_tokens: usage.cache_read_input_tokens,
    cache_write_tokens: usage.cache_creation_input_tokens,
  };
  return dollarsFor({ input_tokens, output_tokens, ...cache }, catalog.models[body.model]);
};

test.each([
  ['find', [FIRST, FALLBACK, FALLBACK]],
  ['triage', [FIRST, FIRST, FALLBACK]],
])('after a refusal at %s another model ends the conversation, at its own price', async (stage, models) => {
  const server = await connect(refusingAt(stage));
  const { json, status } = await review(server);
  expect(server.requests.map(({ body }) => body.model)).toEqual(models);
  expect([status, json.complete, json.model, json.warnings]).toEqual([2, true, FIRST, [WARNING]]);
  expect(json.usage.dollars).toBeCloseTo(
    server.requests.map(costOf).reduce((sum, cost) => sum + cost),
    5,
  );
});

test.each([0.5, 0.7, 2])("the cap of $%d allows for the fallback's higher price", async (cap) => {
  // Every answer of the fallback is as long as it may be.
  const server = await connect((body) =>
    body.model === FIRST ? REFUSAL : { ...answer(body), outputTokens: body.max_tokens },
  );
  const { json } = await review(server, '--max-cost', String(cap), '--model', FIRST, '--max-tokens', '100000');
  expect(server.requests.map(({ body }) => body.model)).toContain(FALLBACK);
  expect(json.usage.dollars).toBeLessThanOrEqual(cap);
});

test('a resumed run stays with the fallback, and still warns', async () => {
  const journal = ['--journal', temporaryFolder()];
  const stopped = (body) => (stageOf(body) === 'triage' ? { status: 400 } : refusingAt('find')(body));
  await review(await connect(stopped), ...journal);
  const server = await connect(answer);
  expect((await review(server, ...journal)).json).toMatchObject({ complete: true, warnings: [WARNING] });
  expect(server.requests.map(({ body }) => body.model)).toEqual([FALLBACK]);
  expect((await review(server, ...journal)).json).toMatchObject({ usage: { calls: 0 }, warnings: [WARNING] });
});

test('on a pull request, the warning lasts for as long as the answer is reused', async () => {
  const { run, push } = await openReview({
    after: { 'a.py': 'a = DELICATE\n' },
    answer: (body) =>
      body.model === FIRST && /\+1 a = DELICATE/.test(JSON.stringify(body)) ? REFUSAL : reviewer(body),
  });
  expect((await run()).record).toMatchObject({ warnings: [WARNING], repository: 'acme/shop', pull_request: 7 });
  push({ 'b.py': 'b = 1\n' });
  expect((await run()).record.warnings).toEqual([WARNING]);
  expect((await run()).record).toMatchObject({ usage: { calls: 0 }, warnings: [WARNING] });
  push({ 'a.py': 'a = 3\n' });
  expect((await run()).record.warnings).toEqual([]);
});

test('a run that takes in what another stored meanwhile keeps its warning', async () => {
  let other;
  const { run } = await openReview({
    answer: async (body) => {
      if (body.model !== FIRST) return reviewer(body);
      await (other ??= run({ inputs: { offline: 'true' } }));
      return REFUSAL;
    },
  });
  expect((await run()).record.warnings).toEqual([WARNING]);
});

test.each([
  ['refuses too', () => REFUSAL, [FIRST, FALLBACK], /refused to answer \(cyber\)/],
  [
    'is not served',
    (body) => (body.model === FIRST ? REFUSAL : { status: 403 }),
    [FIRST, FALLBACK],
    /claude-opus-4-8 could not take over.*access to claude-opus-4-8/,
  ],
  ['cannot help', () => ({ ...REFUSAL, category: 'reasoning_extraction' }), [FIRST, FIRST], /reasoning_extraction/],
])('when the fallback %s, the review is incomplete', async (_, script, models, reason) => {
  const server = await connect(script);
  const { json, status } = await review(server);
  expect([status, json.complete, server.requests.map(({ body }) => body.model)]).toEqual([1, false, models]);
  expect(json.rule_errors[0].message).toMatch(reason);
});

test('every fallback has a price, and needs no fallback of its own', () => {
  const fallbacks = Object.values(catalog.models).flatMap(({ fallback }) => fallback ?? []);
  for (const name of fallbacks) {
    expect([catalog.models[name].price?.output, catalog.models[name].fallback]).toEqual([
      expect.any(Number),
      undefined,
    ]);
  }
  expect(fallbacks).toContain(FALLBACK);
});

test('a model that reviews without reasoning is named in the record, once', async () => {
  const { json } = await review(await connect(answer), '--model', 'claude-haiku-4-5');
  expect(json.warnings).toEqual([expect.stringContaining('claude-haiku-4-5 reviewed without reasoning')]);
});
