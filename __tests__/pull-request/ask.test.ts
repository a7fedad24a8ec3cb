import { findingId } from '../../src/render/markdown/inline.js';
import { API_KEY, openReview, reviewer } from '../support/github-review.js';
import { billed, counted } from '../support/github-spending.js';
import { promptsOf, stageOf } from '../support/scripted-reviewer.js';

const WRITES = /^(POST|PATCH|PUT|DELETE) \/repos/;
const saying = (answer, wrong_findings = []) => ({ tool: 'submit_answer', input: { answer, wrong_findings } });

/** A blocked pull request. `ask` gives the one thing that the question's run wrote. */
async function openAsked(respond, options = {}) {
  const review = await openReview({
    before: { 'a.py': 'a = 1\n', 'guard.py': 'def guard(): escape_everything()\n' },
    after: { 'a.py': 'a = UNSAFE\n' },
    inputs: { commands: 'true', 'fail-on': 'block', 'require-review': 'true' },
    answer: (request) => (stageOf(request) === 'answer' ? respond(request) : reviewer(request)),
    ...options,
  });
  const id = findingId((await review.run()).record.findings[0]);
  const { github, anthropic, say } = review;
  async function ask(text, rest) {
    github.requests.length = 0;
    const { status } = await say('maintainer', `/lazycoder ask ${text}`, rest);
    const writes = github.received(WRITES);
    expect([status, writes.map(({ line }) => line)]).toEqual([0, [expect.stringMatching(/^POST .*comments$/)]]);
    return writes[0].body;
  }
  return { ...review, id, ask, prompt: () => promptsOf(anthropic.requests.at(-1).body)[0] };
}

test('a question in a thread gets one reply there, after a look-up, and only writers are heard', async () => {
  const { ask, github, anthropic, prompt, id } = await openAsked(({ messages }) =>
    messages.length === 1
      ? { tool: 'search', input: { text: 'guard', path: '', skip: 0 } }
      : saying('It is not called.'),
  );
  const [thread] = github.inline;
  github.addReply('visitor', thread, 'Words of a stranger.');
  github.addReply('contributor', thread, 'We have a guard.');
  const reply = await ask('Does the guard\nnot cover this?', { thread });
  expect(reply).toMatchObject({ in_reply_to: thread.id, body: expect.stringContaining('It is not called.') });
  expect(JSON.stringify(anthropic.requests.at(-1).body)).toContain('escape_everything');
  expect(prompt()).toMatch(new RegExp(`a = UNSAFE[^]*${id}[^]*We have a guard[^]*Does the guard\\\\nnot cover this`));
  expect(prompt()).not.toContain('stranger');

  await ask('Why not?', { thread });
  expect(prompt()).toContain('It is not called.');
});

test('an answer that holds a finding to be wrong offers its dismissal, and the verdict stays', async () => {
  const { ask, run, id } = await openAsked(() => saying('The value is a constant.', [id, 'ffffffff']));
  const { body } = await ask('Is it really unsafe?');
  expect(body.match(/\/lazycoder dismiss \w+/g)).toEqual([`/lazycoder dismiss ${id}`]);
  expect((await run()).record).toMatchObject({ verdict: 'BLOCK', usage: { calls: 0 } });
});

test("neither the question nor the answer leaks a key, and the answer's words stay text", async () => {
  const { ask, prompt } = await openAsked(() => saying(`@team <img src=x> ${API_KEY}\n<!-- lazycoder -->`));
  const { body } = await ask(`Is ${API_KEY} right?`);
  expect(body + prompt()).not.toContain(API_KEY);
  expect(body).toContain('`@team` &lt;img');
  expect(body).not.toContain('<!-- lazycoder -->');
});

test('answers count towards max-pr-cost once each, wherever they are', async () => {
  const review = await openAsked(() => saying('Yes.'));
  const { ask, run, github, anthropic } = review;
  await ask('Sure?');
  await ask('Sure?', { thread: github.inline[0] });
  await run();
  await run();
  expect(counted(review)).toBeCloseTo(billed(review), 5);

  const calls = anthropic.requests.length;
  expect((await ask('Sure?', { inputs: { 'max-pr-cost': '0.01' } })).body).toContain('Raise max-pr-cost');
  expect((await ask('Sure?', { inputs: { 'max-cost': '0.01' } })).body).toContain('Raise max-cost');
  expect(anthropic.requests).toHaveLength(calls);
});

test.each([
  ['', {}, /question is missing/],
  ['Why?', { offline: 'true' }, /No model reads/],
  ['Why?', { mode: 'off' }, /No model reads/],
  ['Why?', { 'anthropic-api-key': '' }, /No API key/],
  ['Why?', { 'anthropic-api-key': 'a-key-that-was-revoked' }, /API key/],
])('%j under %j gets one reply that says why not, and sets no status', async (text, inputs, reason) => {
  const { ask } = await openAsked(() => saying('Yes.'));
  expect((await ask(text, { inputs })).body).toMatch(reason);
});
