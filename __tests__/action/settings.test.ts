import { manyFiles } from '../support/github-pull.js';
import { openReview, reviewer } from '../support/github-review.js';

const FILE = '.lazycoder.yml';
const BLOCKED = { 'a.py': 'a = UNSAFE\n' };
const NO_CREDIT = () => ({ status: 402, type: 'billing_error' });

/** The file lands on the base branch after the pull request has left it. */
const openUnder = (yaml, options) => openReview({ meanwhile: { [FILE]: yaml }, ...options });

test.each([true, false])('the tip of the base branch sets the rules (checkout: %s)', async (checkout) => {
  const { run, repository, github, anthropic, sticky, mergeBase } = await openReview({
    before: { [FILE]: 'mode: off\n' },
    meanwhile: { [FILE]: 'max-inline: 0\nfail-on: block\n', 'AGENTS.md': 'Prices are in cents.\n' },
    after: { ...BLOCKED, [FILE]: 'mode: of\n' },
  });
  const { status, record, summary } = await run({ workspace: checkout ? repository.dir : null });
  expect([status, record.verdict, record.base_sha, github.inline]).toEqual([1, 'BLOCK', mergeBase, []]);
  expect(JSON.stringify(anthropic.requests[0].body)).toContain('Prices are in cents.');
  expect(sticky().body).toMatch(/under the old policy.*would not load/s);
  expect(github.received(/git\//).length > 0).toBe(!checkout);

  const rows = summary.replaceAll('\\', '').split('\n');
  expect(record.settings).toContainEqual({ name: 'fail-on', value: 'block', origin: `${FILE}:2` });
  for (const entry of record.settings)
    expect(rows.filter((row) => Object.values(entry).every((cell) => row.includes(cell)))).not.toEqual([]);
});

test('an input wins over the file', async () => {
  const { run } = await openUnder('fail-on: block\n', { after: BLOCKED });
  expect((await run({ inputs: { 'fail-on': 'never' } })).status).toBe(0);
});

test('a bad file is an error with its line, but with no key it is not even read', async () => {
  const { run, github, anthropic } = await openUnder('mode: self\nfial-on: block\n');
  expect([(await run({ inputs: { 'anthropic-api-key': '' } })).status, github.requests]).toEqual([0, []]);
  expect(await run()).toMatchObject({
    status: 1,
    outputs: { verdict: 'ERROR' },
    errors: [expect.stringMatching(/\.lazycoder\.yml:2: .*Did you mean fail-on\?/)],
  });
  expect(anthropic.requests).toEqual([]);
});

test('a file that cannot be fetched is never replaced by defaults', async () => {
  const { run, github } = await openUnder('fail-on: block\n');
  github.disturb(/git\/trees/, { status: 404, times: Infinity });
  expect((await run()).errors).toEqual([expect.stringContaining(`Cannot read ${FILE}`)]);
});

test.each([
  ['fail-on: block', 1],
  ['fail-on: auto', 0],
  ['fail-on: auto\nmode: separate', 1],
  ['fail-on: auto\npaths: { a.py: { mode: separate } }', 1],
  ['fail-on: auto\npaths: { b.py: { mode: separate } }', 0],
])('under %j a blocked and an unanswered review both exit %i', async (yaml, status) => {
  let answer = reviewer;
  const { run } = await openUnder(yaml, {
    after: BLOCKED,
    answer: (request) => answer(request),
    inputs: { comment: 'false' },
  });
  expect(await run()).toMatchObject({ status, outputs: { verdict: 'BLOCK' } });
  answer = NO_CREDIT;
  expect(await run()).toMatchObject({ status, errors: status ? [expect.stringContaining(`from ${FILE}:1`)] : [] });
});

test.each([
  ['files: 2', {}],
  ['diff-bytes: 40', {}],
  ['diff-bytes: 40', { diffFiles: 0 }],
])('the limit %s refuses a larger change (%j), unless the mode is off', async (limit, limits) => {
  const { run, anthropic } = await openUnder(`limits: { ${limit} }`, { after: manyFiles(3), limits });
  expect((await run()).errors).toEqual([expect.stringContaining(`raise limits.${limit.split(':')[0]}`)]);
  expect(await run({ inputs: { mode: 'off' } })).toMatchObject({ status: 0, record: { verdict: 'SKIPPED' } });
  expect(anthropic.requests).toEqual([]);
});

test('mode: off in the file asks no model, even for a commit that can no longer be read', async () => {
  const { run, github, push, anthropic } = await openUnder('mode: off\nfail-on: block', { limits: { diffFiles: 0 } });
  expect(await run()).toMatchObject({ status: 0, outputs: { verdict: 'SKIPPED', complete: 'false' } });
  const event = github.event();
  push({ 'a.py': 'a = 3\n' });
  expect(await run({ event })).toMatchObject({ status: 0, warnings: [expect.stringContaining('moved on')] });
  expect([...anthropic.requests, ...github.comments]).toEqual([]);
});

describe('spending', () => {
  const expectStoppedBy = (cap, result) => {
    expect(result.outputs.verdict).not.toBe('APPROVE');
    expect(result.summary.replaceAll('\\', '')).toContain(`Raise ${cap}.`);
  };

  test.each(['max-cost', 'max-pr-cost'])('the input %s stops a call that would pass it', async (cap) => {
    const { run, anthropic } = await openReview();
    expectStoppedBy(cap, await run({ inputs: { [cap]: '0.01' } }));
    expect(anthropic.requests).toEqual([]);
  });

  test('max-pr-cost in the file counts what earlier pushes spent', async () => {
    const wordy = (request) => ({ ...reviewer(request), text: 'Thinking aloud. '.repeat(5000) });
    const { run, push, anthropic } = await openUnder('max-pr-cost: 0.6', { answer: wordy });
    expect((await run()).record.verdict).toBe('APPROVE');
    push({ 'a.py': 'a = 3\n' });
    expectStoppedBy('max-pr-cost', await run());
    expect(anthropic.requests).toHaveLength(1);
    expect((await run({ inputs: { 'max-pr-cost': '5' } })).record.verdict).toBe('APPROVE');
  });
});
