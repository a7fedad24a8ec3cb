import { findingId } from '../../src/render/markdown/inline.js';
import { openReview, reviewer } from '../support/github-review.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

const FLAWED = { 'a.py': 'a = WRONG\n' };
const GATED = { commands: 'true', 'fail-on': 'request-changes', 'max-inline': '0' };
const STATE = /<!-- lazycoder-state .* -->/;
const dismissal = ({ record }) => `/lazycoder dismiss ${findingId(record.findings[0])} It is right.`;

test.each([
  ['is edited', ({ sticky }) => (sticky().body = sticky().body.replace(/(-state v1 \w+ )./, '$1A'))],
  ['is removed', ({ sticky }) => (sticky().body = sticky().body.replace(STATE, ''))],
  ['belongs to another base branch', ({ github }) => (github.pull.baseBranch = 'release')],
])('state that %s means a full review with one warning', async (_, disturb) => {
  const review = await openReview({ after: FLAWED });
  await review.run();
  disturb(review);
  expect(await review.run()).toMatchObject({
    record: { verdict: 'REQUEST_CHANGES', usage: { calls: 2 } },
    warnings: [expect.stringContaining('reviewed anew')],
  });
  expect(await review.run()).toMatchObject({ record: { usage: { calls: 0 } }, warnings: [] });
  expect(review.github.inline).toHaveLength(1);
});

test("two workflows keep their own comments and statuses, and neither takes the other's state", async () => {
  const { run, github, sticky } = await openReview({ after: FLAWED, inputs: { commands: 'true' } });
  const other = { inputs: { 'comment-id': 'strict' } };
  await run();
  await run(other);
  expect([github.comments.length, github.inline.length]).toEqual([2, 2]);
  expect(github.statuses.map(({ context }) => context)).toEqual(['lazycoder', 'lazycoder/strict']);

  sticky('lazycoder/strict').body = sticky('lazycoder/strict').body.replace(STATE, STATE.exec(sticky().body)[0]);
  expect((await run(other)).record.usage.calls).toBe(2);
});

test('with no key, only a state-secret gives a memory, and it stays out of everything', async () => {
  const { run, sticky } = await openReview({ inputs: { 'anthropic-api-key': '', offline: 'true' } });
  await run();
  expect((await run()).warnings).toEqual([]);
  expect(sticky().body).not.toMatch(STATE);

  const secret = 'a-long-secret-for-the-state';
  expect((await run({ inputs: { 'state-secret': secret } })).masks).toContain(secret);
  expect(sticky().body).toMatch(STATE);
  expect(sticky().body).not.toContain(secret);
});

test('a finding outlasts a run with no record, and a model that overlooks it', async () => {
  let answer = reviewer;
  const { run, push, sticky } = await openReview({ after: FLAWED, answer: (request) => answer(request) });
  await run();
  const { body } = sticky();

  answer = () => ({ status: 402, type: 'billing_error' });
  push({ 'a.py': 'b = 2\na = WRONG\n' });
  await run();
  expect(sticky().body).toBe(body);

  answer = scriptedReviewer();
  expect((await run()).record.findings).toMatchObject([{ history: 'open', location: { line: 2 } }]);
});

test('one bug in three places is one comment, and a secret on its line is masked in all that is left', async () => {
  const token = ['ghp', 'Zq8Lm3Xv7Rt2Yw9Kc4Nb6Hd1Fs5Gj0Pa2Ue7'].join('_');
  const { run, github, anthropic } = await openReview({
    after: { 'a.py': `a = WRONG("${token}")\nb = WRONG\nc = WRONG\n` },
    answer: scriptedReviewer({
      flag: [{ quote: 'WRONG' }],
      decide: ({ id, rule_id }) => ({ duplicate_of: rule_id === 'R13' && id !== 'C1' ? 'C1' : null }),
    }),
  });
  const result = await run();
  expect(github.inline.filter(({ body }) => body.includes('wrong result'))).toHaveLength(1);
  const prompts = anthropic.requests.map(({ body }) => body);
  expect(JSON.stringify([result, github.comments, github.inline, prompts])).not.toContain(token);
});

describe('when runs race', () => {
  test("a push's run takes in a dismissal that was stored while it worked, and pays once", async () => {
    const { run, say, push, github, sticky } = await openReview({ after: FLAWED, inputs: GATED });
    const first = await run();
    const undismissed = sticky().body;
    await say('maintainer', dismissal(first));
    const dismissed = sticky().body;

    sticky().body = undismissed;
    push({ 'b.py': 'b = UNSAFE\n' });
    github.disturb(/pulls\/7\/comments$/, { before: () => (sticky().body = dismissed) });
    expect((await run({ inputs: { 'max-inline': '10' } })).record).toMatchObject({
      findings: [{ rule_id: 'R7', history: 'new' }],
      dismissed: [{ by: 'maintainer' }],
      usage: { calls: 3 },
    });
    expect(sticky().body).toContain('It is right.');
    expect(github.inline).toHaveLength(1);
  });

  test('a dismissal follows a push that overtakes it', async () => {
    const { run, say, push, github, sticky } = await openReview({ after: FLAWED, inputs: GATED });
    const first = await run();
    const overtake = () => push({ 'b.py': 'b = 1\n' }) && run();
    github.disturb(/pulls\/7\/comments$/, { before: overtake });
    expect((await say('maintainer', dismissal(first))).record).toMatchObject({
      head_sha: github.pull.head,
      verdict: 'APPROVE',
      usage: { calls: 0 },
    });
    expect(sticky().body).toContain(github.pull.head.slice(0, 7));
    expect(github.statuses.at(-1)).toMatchObject({ sha: github.pull.head, state: 'success' });
  });

  test('a dismissal that is overwritten at once is stored again', async () => {
    const { run, say, github, sticky } = await openReview({ after: FLAWED, inputs: GATED });
    const first = await run();
    const { body } = sticky();
    const overwrite = () => github.disturb(/issues\/7\/comments$/, { before: () => (sticky().body = body) });
    github.disturb(/^PATCH/, { before: overwrite });
    await say('maintainer', dismissal(first));
    expect(github.received(/^PATCH/)).toHaveLength(2);
    expect(sticky().body).toContain('It is right.');
  });

  test('a change of base branch during the review starts it again', async () => {
    const { run, github } = await openReview();
    github.disturb(/as diff$/, { before: () => (github.pull.baseBranch = 'release') });
    await run();
    expect(github.received(/as diff$/)).toHaveLength(2);
    expect(await run()).toMatchObject({ warnings: [], record: { usage: { calls: 0 } } });
  });
});
