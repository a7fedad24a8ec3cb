import fc from 'fast-check';
import { covers, joinLedgers, ledgerOf, totalOf } from '../../src/pull-request/ledger.js';
import { holds } from '../properties/seeded.js';
import { commentPayload } from '../support/github-payloads.js';
import { openReview, reviewer } from '../support/github-review.js';
import { billed, counted } from '../support/github-spending.js';
import { stageOf } from '../support/scripted-reviewer.js';

const FLAWED = { 'a.py': 'a = WRONG\n' };
const EDIT = /^PATCH .*issues\/comments/;

/** A pull request whose model calls `meddle` before each answer, and gives what that returns instead. */
async function openMeddled() {
  const model = { meddle: () => undefined };
  const answer = async (request) => (await model.meddle(request)) ?? reviewer(request);
  const review = await openReview({ after: FLAWED, answer });
  const once = (act) =>
    (model.meddle = async () => {
      model.meddle = () => undefined;
      await act();
    });
  return { ...review, model, once };
}

function expectAllCounted(review) {
  expect(counted(review)).toBeCloseTo(billed(review), 5);
  expect(review.github.comments).toEqual([review.sticky()]);
}

test('superseded runs use up max-pr-cost, although none of them posted a review', async () => {
  const wordy = (request) => ({ ...reviewer(request), text: 'Thinking aloud. '.repeat(5000) });
  const review = await openReview({
    inputs: { 'max-pr-cost': '0.6' },
    answer: (request) => review.push({ 'a.py': 'a = 3\n' }) && wordy(request),
  });
  await review.run();
  expect(review.github.comments).toMatchObject([{ body: expect.stringMatching(/spent \$0\.\d\d and posted no/) }]);
  expect((await review.run()).summary.replaceAll('\\', '')).toContain('Raise max-pr-cost.');
  expect(review.anthropic.requests).toHaveLength(1);
});

test('a run that ends after the newer one leaves that review as it is, and is counted', async () => {
  const review = await openMeddled();
  let newer;
  review.once(async () => {
    review.push({ 'a.py': 'a = 3\n' });
    await review.run();
    newer = review.sticky().body;
  });
  await review.run();
  expect([review.sticky().body, review.github.received(EDIT)]).toEqual([newer, []]);
  await review.run();
  expectAllCounted(review);
});

test('a run that could not write its review is counted', async () => {
  const review = await openMeddled();
  await review.run();
  review.push({ 'b.py': 'b = 1\n' });
  review.github.disturb(EDIT, { status: 500, times: 3 });
  await review.run();
  await review.run();
  expectAllCounted(review);
});

test('a run whose review is overwritten at once writes it again', async () => {
  const review = await openMeddled();
  const { run, push, github, sticky } = review;
  await run();
  const { body } = sticky();
  push({ 'b.py': 'b = 1\n' });
  const overwrite = () => (sticky().body = body.replace('\n', '\nOf another run\n'));
  github.disturb(EDIT, { before: overwrite, body: commentPayload(sticky()) });
  await run();
  expectAllCounted(review);
});

test('a run that ends with no record is counted', async () => {
  const review = await openMeddled();
  review.model.meddle = (request) =>
    request.messages.length === 1 ? { tool: 'search', input: { text: 'a', path: '' } } : { status: 402 };
  expect((await review.run()).record).toBeNull();
  review.model.meddle = () => undefined;
  await review.run();
  expectAllCounted(review);
});

test('a cancelled run reports the answers that it had, asks for no more, and sets no status', async () => {
  const review = await openMeddled();
  const cancellation = new Promise((cancel) => {
    review.model.meddle = (request) => (stageOf(request) === 'triage' ? (cancel(), { fault: 'hang' }) : undefined);
  });
  expect(await review.run({ cancellation, inputs: { commands: 'true' } })).toMatchObject({
    outputs: { verdict: 'ERROR' },
    errors: [expect.stringContaining('was cancelled')],
  });
  expect([review.github.statuses, review.anthropic.requests.length]).toEqual([[], 2]);
  review.model.meddle = () => undefined;
  await review.run();
  expectAllCounted(review);
});

test('a receipt counts once, though it is posted twice, cannot be removed and is pasted back', async () => {
  const review = await openMeddled();
  const { run, push, github } = review;
  review.once(() => push({ 'a.py': 'a = 3\n' }));
  github.disturb(/^POST .*issues\/7\/comments$/, { wire: 'drop', takesEffect: true });
  await run();
  const receipts = [...github.comments];
  expect(receipts).toHaveLength(2);

  github.disturb(/^DELETE/, { status: 500 });
  expect((await run()).warnings).toEqual([expect.stringContaining('Could not remove')]);
  await run();
  github.addComment(receipts[0].author, receipts[0].body);
  await run();
  expectAllCounted(review);
});

test("another pull request's receipt, or one from somebody else, counts for nothing", async () => {
  const review = await openMeddled();
  review.once(() => review.push({ 'a.py': 'a = 3\n' }));
  await review.run({ inputs: { 'state-secret': 'the-secret-of-another-workflow' } });
  review.github.addComment('visitor', review.github.comments[0].body);
  const { record } = await review.run();
  expect(counted(review)).toBeCloseTo(record.usage.dollars, 5);
  expect(review.github.comments.map(({ author }) => author)).toEqual(['visitor', 'github-actions[bot]']);
});

test('another base branch does not reset the sum', async () => {
  const review = await openMeddled();
  await review.run();
  review.github.pull.baseBranch = 'release';
  await review.run();
  expectAllCounted(review);
});

test('the sum in a comment with no ledger is carried on', async () => {
  const review = await openMeddled();
  await review.run();
  review.sticky().body = review.sticky().body.replace(/<!-- lazycoder-ledger .*\n/, '');
  review.push({ 'b.py': 'b = 1\n' });
  await review.run();
  expectAllCounted(review);
});

test('ledgers that are joined in any way count no run twice, stay small, and miss none once all have met', () => {
  const step = fc.record({ cents: fc.integer({ min: 1, max: 500 }), stale: fc.nat(60) });
  return holds(50, [fc.array(step, { maxLength: 100, size: 'max' })], (steps) => {
    const history = [ledgerOf(7)];
    let spent = 7;
    for (const [index, { cents, stale }] of steps.entries()) {
      const entry = (amount) => ({ ...ledgerOf(0), runs: [[String(1000 + index), amount]] });
      const old = history.at(-1 - (stale % history.length));
      history.push(joinLedgers(old, entry(cents), history.at(-1), entry(cents - 1)));
      expect(totalOf(history.at(-1))).toBe((spent += cents));
      expect([covers(history.at(-1), old), covers(old, history.at(-1))]).toEqual([true, false]);
    }
    expect(history.at(-1).runs.length).toBeLessThanOrEqual(40);
  });
});
