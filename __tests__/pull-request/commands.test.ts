import path from 'node:path';
import { parseCommands } from '../../src/pull-request/command-syntax.js';
import { findingId } from '../../src/render/markdown/inline.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';
import { openReview } from '../support/github-review.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
import { runCli } from '../support/run-cli.js';
import { shownLines, stageOf } from '../support/scripted-reviewer.js';

const WRITES = /^(POST|PATCH|PUT|DELETE) \/repos/;
const INPUTS = { commands: 'true', 'fail-on': 'block', 'max-inline': '0' };

/** A blocked pull request by `contributor`, who can write, with one high and one medium finding. */
async function openBlocked(options) {
  const review = await openReview({ after: { 'a.py': 'a = UNSAFE\nb = WRONG\n' }, inputs: INPUTS, ...options });
  const [high, medium] = (await review.run()).record.findings.map(findingId);
  const { github, anthropic } = review;

  /** One reply, and nothing else. */
  async function expectRefusal(act, reason) {
    github.requests.length = anthropic.requests.length = 0;
    expect(await act()).toMatchObject({ status: 0, outputs: { verdict: 'SKIPPED' } });
    expect(github.received(WRITES)).toMatchObject([{ body: { body: expect.stringMatching(reason) } }]);
    expect(anthropic.requests).toEqual([]);
  }
  return { ...review, high, medium, expectRefusal };
}

test.each([
  ['/lazycoder review', false, { name: 'review' }],
  ['\r\n/LazyCoder  Accept  It is urgent. \r\nThanks!', false, { name: 'accept', why: 'It is urgent.' }],
  ['/lazycoder dismiss `0123ABCD` Not so.', false, { name: 'dismiss', id: '0123abcd', why: 'Not so.' }],
  ['/lazycoder dismiss Not so.', true, { name: 'dismiss', id: null, why: 'Not so.' }],
  ['/lazycoder dismiss Not so.', false, { refusal: expect.stringContaining('ID is missing') }],
  ['/lazycoder dismiss 0123abcd', true, { refusal: expect.stringContaining('reason is required') }],
  ['/lazycoder accept\nIt is urgent.', false, { refusal: expect.stringContaining('reason is required') }],
  ['Both:\n- /lazycoder accept So.\n2. /lazycoder review', false, { refusal: expect.stringContaining('starts its') }],
  ['@lazycoder /lazycoder review', false, { refusal: expect.stringContaining('starts its line') }],
  ['Hello.\n**/lazycoder review**', false, { refusal: expect.stringContaining('starts its line') }],
  ['/lazycoder: review', false, { refusal: expect.stringContaining('starts its line') }],
  ['/lazycoder', false, { refusal: expect.stringContaining('not a command') }],
])('%j (in a thread: %s)', (body, inThread, command) => {
  expect(parseCommands({ body, thread: inThread ? { rootId: 1, headSha: 'a' } : null })).toEqual([command]);
});

test.each([
  ['Thanks.\r\n\r\n/lazycoder review', ['review']],
  ['> It is wrong.\n/lazycoder review', ['review']],
  ['```js\nx\n```\n/lazycoder review', ['review']],
  ['```x``` is fine\n<!-- a note -->\n/lazycoder review', ['review']],
  ['/lazycoder review\n/lazycoder help\n/lazycoder review', ['review', 'help']],
  ['/lazycoder review\n'.repeat(11), [undefined]],
  ['See\n```\n/lazycoder review\n```', []],
  ['````\n```\n/lazycoder review\n````', []],
  ['~~~\n```\n/lazycoder review', []],
  ['```\n    ```\n/lazycoder review\n```', []],
  ['- ```\n  /lazycoder review\n  ```', []],
  ['Write\n\n    /lazycoder review', []],
  ['Write `/lazycoder review` or\n`/lazycoder help`', []],
  ['- `/lazycoder review` asks again\n- /lazycoder.yml\nI ran /lazycoder review.', []],
  ['<!--\n/lazycoder review\n-->', []],
  ['<blockquote>\n/lazycoder review\n</blockquote>', []],
  ['<!-- lazycoder reply -->\n/lazycoder accept The model said so.', []],
])('%j holds the commands %j', (body, names) => {
  expect(parseCommands({ body, thread: null }).map(({ name }) => name)).toEqual(names);
});

test('every command of a comment is carried out or answered', async () => {
  const { say, github, high, medium } = await openBlocked();
  const lines = ['Both are fine.', `/lazycoder dismiss ${high} Ours.`, `/lazycoder dismiss ${medium} Meant.`];
  const { record } = await say('maintainer', [...lines, '/lazycoder merge'].join('\n'));
  expect(record).toMatchObject({ verdict: 'APPROVE', dismissed: [{ why: 'Ours.' }, { why: 'Meant.' }] });
  expect(github.statuses.at(-1).state).toBe('success');
  expect(github.comments.at(-1).body).toContain('not a command');
});

test('help lists the commands, and asks no model', async () => {
  const { say, expectRefusal } = await openBlocked();
  await expectRefusal(() => say('contributor', '/lazycoder help'), /ask[^]*dismiss[^]*accept[^]*review[^]*help/);
});

test.each([
  ['an ordinary comment', 'maintainer', 'Looks good.', {}],
  ['a fenced command', 'maintainer', 'Try\n```\n/lazycoder review\n```', {}],
  ['a quoted command', 'maintainer', '> /lazycoder review', {}],
  ['a longer word', 'maintainer', '/lazycoders review', {}],
  ['a bot', 'helper[bot]', '/lazycoder review', {}],
  ['an edited comment', 'maintainer', '/lazycoder review', { action: 'edited' }],
  ['a plain issue', 'maintainer', '/lazycoder review', { issue: { number: 7 } }],
])('%s asks nobody and changes nothing', async (_, author, body, changes) => {
  const { runFor, github, anthropic } = await openReview({ inputs: { ...INPUTS, 'require-review': 'true' } });
  const comment = github.addComment(author, body);
  const result = await runFor(comment, { event: { ...github.commentEvent(comment), ...changes } });
  expect(result).toMatchObject({ status: 0, warnings: [], outputs: { verdict: 'SKIPPED' } });
  expect([...github.requests, ...anthropic.requests]).toEqual([]);
});

test('commands are off by default', async () => {
  const { say, github } = await openReview();
  expect((await say('owner', '/lazycoder review')).stdout).toContain('Commands are off');
  expect(github.requests).toEqual([]);
});

test.each(['visitor', 'triager', 'ghost'])('%s gets no reply and no review', async (author) => {
  const { say, github, anthropic } = await openReview({ inputs: INPUTS });
  for (const body of ['/lazycoder review', '/lazycoder dance', '/lazycoder help', '/lazycoder ask Why?'])
    expect((await say(author, body)).status).toBe(0);
  expect([...github.received(WRITES), ...anthropic.requests]).toEqual([]);
});

test('a permission that cannot be checked is not taken for granted', async () => {
  const { say, github, anthropic } = await openReview({ inputs: INPUTS });
  github.disturb(/permission$/, { status: 403 });
  expect((await say('owner', '/lazycoder review')).errors).toEqual([expect.stringContaining('check the permission')]);
  expect([...github.received(WRITES), ...anthropic.requests]).toEqual([]);
});

test('a command that cannot be carried out gets one reply that says why', async () => {
  const { say, github, expectRefusal } = await openBlocked();
  const first = github.addInline('visitor', { path: 'a.py', line: 1, body: 'Why?' });
  await expectRefusal(() => say('owner', '/lazycoder merge'), /not a command/);
  await expectRefusal(() => say('owner', '/lazycoder dismiss 00000000 No.'), /No open finding has that ID/);
  await expectRefusal(() => say('owner', '/lazycoder dismiss No.', { thread: first }), /no thread of an open finding/);
  expect(github.inline.at(-1)).toMatchObject({ author: 'github-actions[bot]', in_reply_to_id: first.id });
  await expectRefusal(
    () => say('owner', '/lazycoder accept Yes.', { inputs: { comment: 'false' } }),
    /needs the memory/,
  );
  github.comments.length = 0;
  await expectRefusal(() => say('owner', '/lazycoder accept Yes.'), /No review is on record/);
  github.pull.state = 'closed';
  await expectRefusal(() => say('owner', '/lazycoder review'), /is closed/);
});

test('an author dismisses only lesser findings, unless they are an admin', async () => {
  const { say, github, high, medium, expectRefusal } = await openBlocked();
  await expectRefusal(() => say('contributor', '/lazycoder accept Mine.'), /cannot accept their own/);
  await expectRefusal(() => say('contributor', `/lazycoder dismiss ${high} Mine.`), /cannot dismiss a high finding/);
  expect((await say('contributor', `/lazycoder dismiss ${medium} Mine.`)).record.findings).toHaveLength(1);

  github.roles.contributor = 'admin';
  expect((await say('contributor', '/lazycoder accept Mine.')).status).toBe(0);
  expect((await say('contributor', `/lazycoder dismiss ${high} Mine.`)).record.verdict).toBe('APPROVE');
});

test('author-overrides lets an author accept, and dismiss a high finding', async () => {
  const { say, high } = await openBlocked({ before: { '.lazycoder.yml': 'author-overrides: true\n' } });
  expect((await say('contributor', '/lazycoder accept Mine.')).record.gate.accepted).toMatchObject({ why: 'Mine.' });
  expect((await say('contributor', `/lazycoder dismiss ${high} Mine.`)).record.verdict).toBe('REQUEST_CHANGES');
});

test('nobody accepts a commit that arrived after they wrote, whether or not it has been reviewed since', async () => {
  const { run, runFor, say, push, github, expectRefusal } = await openBlocked();
  const early = github.addComment('maintainer', '/lazycoder accept Seen it.');
  const first = github.addInline('visitor', { path: 'a.py', line: 1, body: 'Why?' });
  const inThread = github.addReply('maintainer', first, early.body);
  const event = github.commentEvent(inThread);
  push({ 'b.py': 'b = 1\n' });
  await expectRefusal(() => runFor(early), /had not been reviewed/);

  await run();
  await expectRefusal(() => runFor(early), /had not been reviewed/);
  await expectRefusal(() => runFor(inThread, { event }), /had not been reviewed/);
  expect((await say('maintainer', `/lazycoder accept ${'Seen 🚀 @team. '.repeat(40)}`)).warnings).toEqual([]);
  expect(github.statuses.at(-1)).toMatchObject({ state: 'success', description: expect.stringMatching(/^BLOCK/) });
});

test.each([{ fork: true }, { author: 'dependabot[bot]' }, { draft: true }])(
  'review gives %j a separate review that gates under auto, for that commit',
  async (pull) => {
    const { run, say, push, github, repository, head } = await openReview({
      ...pull,
      after: { 'a.py': 'a = UNSAFE\n' },
      inputs: { ...INPUTS, 'fail-on': 'auto' },
    });
    repository.git('checkout', '--quiet', 'main');
    const asked = { status: 1, record: { head_sha: head, mode: 'separate', gate: { requested_by: 'maintainer' } } };
    expect(await say('maintainer', '/lazycoder review', { workspace: repository.dir })).toMatchObject(asked);
    expect(github.statuses).toMatchObject([{ sha: head, state: 'failure' }]);
    expect(await run()).toMatchObject(asked);

    repository.git('checkout', '--quiet', 'topic');
    push({ 'a.py': 'a = UNSAFE\nb = 1\n' });
    expect((await run()).status).toBe(0);
  },
);

test('review asks the model again though nothing has changed, and says so if it cannot', async () => {
  const { say, github, sticky } = await openBlocked();
  expect((await say('contributor', '/lazycoder review')).record.usage.calls).toBe(2);

  const { body } = sticky();
  await say('contributor', '/lazycoder review', { inputs: { 'anthropic-api-key': 'a-key-that-was-revoked' } });
  expect([sticky().body, github.comments.at(-1).body]).toEqual([body, expect.stringContaining('API key')]);
  expect(github.statuses.at(-1).state).toBe('error');
});

test('a dismissal covers the places that its finding named when it was written, and no later one', async () => {
  const answer = scriptedReviewer({
    flag: [{ quote: 'UNSAFE', rule_id: 'R7' }],
    decide: () => ({ duplicate_of: 'C1' }),
    merge: [['C1', 'C2']],
  });
  const open = async () => {
    const review = await openReview({ after: { 'a.py': 'a = UNSAFE\nb = UNSAFE\n' }, inputs: INPUTS, answer });
    const [finding, ...others] = (await review.run()).record.findings;
    expect([finding.also_at.length, others]).toEqual([1, []]);
    return {
      ...review,
      command: review.github.addComment('maintainer', `/lazycoder dismiss ${findingId(finding)} Ours.`),
    };
  };

  const inTime = await open();
  expect((await inTime.runFor(inTime.command)).record).toMatchObject({ verdict: 'APPROVE', usage: { calls: 0 } });

  const overtaken = await open();
  overtaken.push({ 'c.py': 'c = UNSAFE\n' });
  expect((await overtaken.run()).record.findings).toMatchObject([{ also_at: [{}, { file: 'c.py' }] }]);
  const { record } = await overtaken.runFor(overtaken.command);
  expect(record.verdict).toBe('BLOCK');
  expect(JSON.stringify(record.findings)).toContain('c.py');
});

test('a shown note is in plain view and inline after the findings, fails nothing, and can be dismissed', async () => {
  const decide = ({ text }) => ({ confidence: { a: 0.55, b: 0.9, c: 0.1 }[/: (\w) =/.exec(text)[1]] });
  const { run, say, github, sticky, anthropic } = await openReview({
    after: { 'a.py': 'a = WRONG\nb = WRONG\nc = WRONG\n' },
    inputs: { commands: 'true' },
    answer: scriptedReviewer({ flag: [{ quote: 'WRONG' }], decide }),
  });
  await run();
  await run();
  expect(JSON.stringify(anthropic.requests[0].body)).toContain('written in 2024-01');
  expect(github.inline).toMatchObject([{ line: 2 }, { line: 1, body: expect.stringContaining('Worth a look') }]);
  expect(sticky().body.split('<details>')[0]).toMatch(/a\.py:2[^]*Worth a look[^]*a\.py:1/);

  const { record } = await say('maintainer', '/lazycoder dismiss Intended.', { thread: github.inline[1] });
  expect(record).toMatchObject({ notes: [{ shown: false }], dismissed: [{ by: 'maintainer' }], usage: { calls: 0 } });
  expect(github.inline[1].body).toContain('Dismissed');
});

describe('the whole life', () => {
  const cart = (...lines) => `${['import shop', '', '', '', '', '', 'total = 0', ...lines].join('\n')}\n`;
  const FLAWED = ['price = WRONG', 'query = UNSAFE', 'tax = 1 + WRONG'];

  test('a pull request from its opening to the push after an acceptance', async () => {
    const { run, say, sticky, push, github, anthropic, repository } = await openReview({
      before: { 'cart.py': cart() },
      after: { 'cart.py': cart('price = 1') },
      inputs: { commands: 'true', 'fail-on': 'request-changes', 'github-token': 'pushing-token' },
    });
    const log = [];

    /** What a run did, and what the pull request shows afterwards. */
    async function step(running) {
      const { status, record, warnings, log: line } = await running;
      const [commitStatus, ...others] = github.statuses.splice(0);
      expect([commitStatus.sha, commitStatus.context, others]).toEqual([github.pull.head, 'lazycoder', []]);
      expect([status, warnings]).toEqual([commitStatus.state === 'success' ? 0 : 1, []]);
      expect(github.comments.filter(({ author }) => author.endsWith('[bot]'))).toEqual([sticky()]);
      expect(sticky().body).toMatch(new RegExp(`${record.verdict}.*${github.pull.head.slice(0, 7)}`, 's'));
      log.push(line);
      const requests = anthropic.requests.splice(0).map(({ body }) => body);
      return {
        record,
        status: `${commitStatus.state}: ${commitStatus.description}`,
        calls: requests.map(stageOf),
        shown: [...new Set(requests.flatMap(shownLines).map(({ quote }) => quote))],
        findings: record.findings.map(({ location, history }) => `${location.line} ${history}`),
        threads: github.inline
          .filter(({ in_reply_to_id }) => !in_reply_to_id)
          .map(({ line, body, resolved }) => `${line} ${/(\w+) -->/.exec(body)[1]}${resolved ? ', resolved' : ''}`),
      };
    }

    const opened = await step(run());
    expect(opened).toMatchObject({ status: 'success: APPROVE with 0 findings.', calls: ['find'], threads: [] });

    push({ 'cart.py': cart(...FLAWED) });
    const flawed = await step(run());
    const blocked = { status: 'failure: BLOCK with 3 findings.', threads: ['9 open', '8 open', '10 open'] };
    expect(flawed).toMatchObject({ ...blocked, calls: ['find', 'triage'], findings: ['9 new', '8 new', '10 new'] });
    expect(sticky().body).toContain(findingId(flawed.record.findings[0]));

    push({ 'notes.py': 'note = 1\n' });
    expect(await step(run())).toMatchObject({
      ...blocked,
      calls: ['find'],
      shown: ['note = 1'],
      findings: ['9 open', '8 open', '10 open'],
    });

    const rebase = (changes) => {
      repository.git('checkout', '--quiet', 'main');
      github.pull.base = repository.commit(changes);
      repository.git('rebase', '--quiet', 'main', 'topic');
      github.pull.head = repository.git('rev-parse', 'HEAD').trim();
    };
    rebase({ 'other.py': 'other = 1\n' });
    expect(await step(run())).toMatchObject({ ...blocked, calls: [] });

    rebase({ 'cart.py': `import os\n${cart()}` });
    const moved = await step(run());
    expect(moved).toMatchObject({ ...blocked, calls: [], findings: ['10 open', '9 open', '11 open'] });
    const fingerprints = ({ record }) => record.findings.map(({ fingerprint }) => fingerprint);
    expect(fingerprints(moved)).toEqual(fingerprints(flawed));

    push({ 'cart.py': `import os\n${cart(FLAWED[0], 'query = 2', FLAWED[2])}` });
    expect(await step(run())).toMatchObject({
      status: 'failure: REQUEST_CHANGES with 2 findings.',
      calls: ['find', 'triage'],
      threads: ['9 fixed, resolved', '8 open', '10 open'],
    });
    expect(sticky().body).toMatch(/1 fixed/i);

    const ended = ['9 fixed, resolved', '8 dismissed, resolved', '10 open'];
    expect(
      await step(say('maintainer', '/lazycoder dismiss It is a constant.', { thread: github.inline[1] })),
    ).toMatchObject({
      status: 'failure: REQUEST_CHANGES with 1 finding.',
      record: { dismissed: [{ by: 'maintainer', who: 'maintainer', why: 'It is a constant.' }] },
      calls: [],
      threads: ended,
    });
    for (const { body } of [sticky(), github.inline[1]]) expect(body).toMatch(/maintainer.*It is a constant/);

    expect(await step(say('maintainer', '/lazycoder accept The shop is down.'))).toMatchObject({
      status: 'success: REQUEST_CHANGES with 1 finding. Accepted by maintainer: The shop is down.',
      record: { verdict: 'REQUEST_CHANGES', gate: { accepted: { who: 'maintainer' }, fails: false } },
      calls: [],
      threads: ended,
    });
    expect(sticky().body).toContain('The shop is down.');

    push({});
    expect(await step(run())).toMatchObject({
      status: 'failure: REQUEST_CHANGES with 1 finding.',
      record: { gate: { accepted: null }, dismissed: [{ by: 'maintainer' }] },
      calls: [],
      threads: ended,
    });
    expect(github.reviews).toMatchObject([{ event: 'COMMENT', commit_id: flawed.record.head_sha }]);

    const folder = temporaryFolder();
    writeFiles(folder, { 'log.jsonl': log.join('') });
    expect(log.join('').match(/\n/g)).toHaveLength(9);
    expect(await runCli(['replay', path.join(folder, 'log.jsonl')])).toMatchObject({ status: 0, stderr: '' });
  });
});
