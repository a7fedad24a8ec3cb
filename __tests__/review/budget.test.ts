import fc from 'fast-check';
import { NO_MEMORY } from '../../src/review/memory/memory.js';
import { changeOf, manyFiles, review } from '../support/review-job.js';
import { promptsOf, scriptedModel, scriptedReviewer, stageOf } from '../support/scripted-reviewer.js';

const ONE_FILE_EACH = { unit_tokens: 170 };

/** A priced model that bills a share of what each request allows, after a delay. */
function billing({
  share = 1,
  delay = () => 0,
  reports = true,
  id = 'claude-opus-5-6',
  flag = [{ quote: '_0 =' }],
} = {}) {
  const inner = scriptedModel(scriptedReviewer({ flag }));
  const model = { ...inner, id, mostAtOnce: 0, running: 0 };
  model.send = async (request) => {
    const reply = await inner.send(request);
    model.mostAtOnce = Math.max(model.mostAtOnce, ++model.running);
    await new Promise((resolve) => setTimeout(resolve, delay(request)));
    model.running -= 1;
    const input_tokens = Math.floor(JSON.stringify(request).length / 3);
    const tokens = {
      input_tokens,
      output_tokens: Math.floor(request.maxTokens * share),
      cache_read_tokens: 0,
      cache_write_tokens: 0,
    };
    const dollars = (input_tokens * 4 + tokens.output_tokens * 20) / 1e6;
    return { ...reply, calls: [reports ? { tokens, dollars } : { tokens: null, dollars: null }] };
  };
  return model;
}

const reviewedBy = (model, cap, { files = manyFiles(6, 400), ...options } = {}) =>
  review(files, null, { model, limits: ONE_FILE_EACH, settings: { 'max-cost': String(cap) }, ...options });
const readFiles = ({ record }) => record.files.filter(({ status }) => status === 'reviewed').map(({ path }) => path);

test('parallel calls never overshoot, and whatever was found gets its triage', async () => {
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 1, max: 600 }), fc.constantFrom(0.02, 0.5, 1), async (cents, share) => {
      const { record } = await reviewedBy(billing({ share }), cents / 100);
      expect(record.usage.dollars).toBeLessThanOrEqual(cents / 100);
      expect(record.unresolved).toEqual([]);
    }),
    { seed: 6, numRuns: 25 },
  );
});

test('the default cap lets calls run side by side', async () => {
  const model = billing({ share: 0.1, delay: () => 5 });
  expect((await reviewedBy(model, 5)).record.complete).toBe(true);
  expect(model.mostAtOnce).toBeGreaterThanOrEqual(5);
});

test('the riskiest unit goes first, and what is left is unreviewed and cannot approve', async () => {
  const [lines] = Object.values(manyFiles(1, 400));
  const files = { 'a/tests/x.js': lines, 'b/view.js': lines, 'c/auth.js': lines };
  const run = await reviewedBy(billing({ flag: [] }), 0.9, { files });
  expect(readFiles(run)).toEqual(['c/auth.js']);
  expect(run.record).toMatchObject({ verdict: 'REQUEST_CHANGES', complete: false });
  expect(run.record.files[0].reason).toBe('over the cap on spending');
  expect(run.record.rule_errors[0].message).toBe('The cap of $0.9 for a run does not allow it. Raise max-cost.');
});

test('the output allowance shrinks to fit', async () => {
  const model = billing({ share: 0.1 });
  expect((await reviewedBy(model, 0.5, { files: manyFiles(1, 400) })).record.complete).toBe(true);
  expect(model.requests[0].maxTokens).toBeLessThan(16_000);
});

test('what is admitted does not depend on the order of answers', async () => {
  const slowFirst = (request) => (stageOf(request) === 'find' && promptsOf(request)[0].includes('file0') ? 30 : 0);
  const [even, uneven] = [
    await reviewedBy(billing({ share: 0.5 }), 2.5),
    await reviewedBy(billing({ share: 0.5, delay: slowFirst }), 2.5),
  ];
  expect(readFiles(even)).toHaveLength(3);
  expect(readFiles(uneven)).toEqual(readFiles(even));
});

describe('a change of twelve full units under the default cap', () => {
  /** Each unit looks things up for `turns` turns, and then has a finding to triage. The prompt is cached. */
  async function reviewTwelve(turns, output_tokens) {
    const script = scriptedReviewer({ flag: [{ quote: '_0 =' }] });
    const inner = scriptedModel((request) =>
      request.messages.length < 2 * turns ? { tool: 'list_files', input: { path: '' } } : script(request),
    );
    const model = { ...inner, id: 'claude-opus-5-6', mostAtOnce: 0, running: 0 };
    model.send = async (request) => {
      model.mostAtOnce = Math.max(model.mostAtOnce, ++model.running);
      await new Promise((resolve) => setImmediate(resolve));
      model.running -= 1;
      const prompt = Math.floor(JSON.stringify(request).length / 3);
      const [cache_write_tokens, cache_read_tokens] = request.messages.length === 1 ? [prompt, 0] : [0, prompt];
      const tokens = { input_tokens: 0, cache_write_tokens, cache_read_tokens, output_tokens };
      const dollars = (cache_write_tokens * 5 + cache_read_tokens * 0.2 + output_tokens * 20) / 1e6;
      return { ...(await inner.send(request)), calls: [{ tokens, dollars }] };
    };
    const { record } = await review(manyFiles(12, 40_000), null, { model, tree: {} });
    const begun = inner.requests.filter((request) => stageOf(request) === 'find' && request.messages.length === 1);
    return { record, begun: begun.length, finished: record.findings.length, atOnce: model.mostAtOnce };
  }

  test('that are cheap is read whole, as many at a time as the cap covers at their worst', async () => {
    expect(await reviewTwelve(0, 1000)).toMatchObject({ record: { complete: true }, finished: 12, atOnce: 6 });
  });

  test.each([
    [1, 5000, 11, 11],
    [4, 4000, 8, 7],
    [6, 6000, 4, 4],
    [8, 8000, 4, 1],
  ])('with %i look-ups of %i tokens each begins %i and finishes the riskiest %i', async (turns, output, ...counts) => {
    const { record, begun, finished } = await reviewTwelve(turns, output);
    expect(record.usage.dollars).toBeLessThanOrEqual(5);
    expect([begun, finished]).toEqual(counts);
    expect(record.findings.map(({ unit }) => unit).sort()).toEqual(
      record.units
        .slice(0, finished)
        .map(({ id }) => id)
        .sort(),
    );
  });
});

test('a call that reports no usage is not free', async () => {
  expect(readFiles(await reviewedBy(billing({ reports: false, flag: [] }), 1.5))).toHaveLength(2);
});

test('a cap too small for anything gives an incomplete review and no call', async () => {
  const model = billing();
  expect([(await reviewedBy(model, 0.01)).record.complete, model.requests]).toEqual([false, []]);
});

test("a pull request's earlier runs count against its own cap", async () => {
  const { record } = await reviewedBy(billing(), 5, { memory: { ...NO_MEMORY, dollars: 24.99 } });
  expect(record.rule_errors[0].message).toContain('Raise max-pr-cost');
});

test('a model with no price is capped in tokens', async () => {
  const files = manyFiles(70, 400);
  const { record } = await reviewedBy(billing({ id: 'local', flag: [] }), 0.01, { change: changeOf(files) });
  expect(record.usage.input_tokens + record.usage.output_tokens).toBeGreaterThan(1_900_000);
  expect(record.usage.input_tokens + record.usage.output_tokens).toBeLessThanOrEqual(2_000_000);
  expect(record.rule_errors[0].message).toContain('Raise max-run-tokens');
});
