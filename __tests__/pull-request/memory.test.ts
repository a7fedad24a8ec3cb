import path from 'node:path';
import { inflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { sha256 } from '../../src/domain/hash.js';
import { MAX_STATE_CHARS, openState, sealState } from '../../src/pull-request/state.js';
import { findingId } from '../../src/render/markdown/inline.js';
import { NO_MEMORY } from '../../src/review/memory/memory.js';
import { API_KEY, openReview, reviewer } from '../support/github-review.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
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

describe('tool results', () => {
  const SETTINGS = (run) => ({ '.lazycoder.yml': `checks: [{ name: lint, run: ${run} }]\n` });
  const LINES = Array.from({ length: 300 }, (_, index) => index + 1);
  const LONG = { 'a.py': LINES.map((line) => `value_${line} = 1\n`).join('') };

  /** A workspace that holds `files`, as a job has after it downloaded them. */
  function holding(files) {
    const workspace = temporaryFolder();
    writeFiles(workspace, files);
    return { workspace };
  }

  function results(head, stdout = '') {
    const ending = stdout ? { status: 'failed', exit_code: 1 } : { status: 'passed', exit_code: 0 };
    const checks = [{ name: 'lint', run: 'lint', ...ending, detail: '', stdout, stderr: '' }];
    const file = { format_version: 1, head_sha: head, base_sha: head, root: '/project', checks };
    return holding({ 'checks.json': JSON.stringify(file) });
  }

  function sarif(name, messages) {
    const results = messages.map((text, index) => ({
      message: { text },
      locations: [{ physicalLocation: { artifactLocation: { uri: 'a.py' }, region: { startLine: index + 1 } } }],
    }));
    return JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name } }, results }] });
  }

  const openChecked = (options) =>
    openReview({ before: SETTINGS('lint'), inputs: { ...GATED, checks: 'checks.json' }, ...options });
  const NOT_RUN = { status: 1, record: { complete: false, checks: [{ status: 'not_run' }] } };

  test('a result holds for later runs on its commit, and for no other commit or command', async () => {
    const { run, say, push, head, github, repository } = await openChecked();
    const passed = { status: 0, record: { verdict: 'APPROVE', checks: [{ status: 'passed' }] } };
    expect(await run()).toMatchObject(NOT_RUN);
    expect(await run(results(head))).toMatchObject(passed);
    expect(await say('maintainer', '/lazycoder review', { inputs: { checks: '' } })).toMatchObject(passed);
    expect(await run()).toMatchObject(passed);

    const next = push({});
    expect(await run()).toMatchObject(NOT_RUN);
    await run(results(next));
    repository.git('checkout', '--quiet', 'main');
    github.pull.base = repository.commit(SETTINGS('stricter-lint'));
    expect(await run()).toMatchObject(NOT_RUN);
  });

  test('a failure outlasts a command with no result file, at no cost, until a new result clears it', async () => {
    const { run, say, head } = await openChecked({ after: { 'a.py': 'a = WRONG\nb = 1\n' } });
    const { record } = await run(results(head, 'a.py:2:1: b is unused\n'));
    expect(await say('maintainer', `/lazycoder dismiss ${findingId(record.findings[0])} Fine.`)).toMatchObject({
      status: 1,
      record: { complete: true, findings: [{ tool: 'lint', location: { line: 2 } }], fixed: [], usage: { calls: 0 } },
    });
    expect((await run(results(head))).record.verdict).toBe('APPROVE');
  });

  test('a command takes in the result that another run stored while it worked', async () => {
    const { run, say, head, github } = await openChecked();
    github.disturb(/as diff$/, { before: () => run(results(head)) });
    expect((await say('maintainer', '/lazycoder review')).record.checks).toMatchObject([{ status: 'passed' }]);
  });

  test('a failure too large to remember counts as not run', async () => {
    const { run, head } = await openChecked({ after: LONG });
    await run(results(head, LINES.map((line) => `a.py:${line}:1: ${sha256(String(line))}\n`).join('')));
    expect(await run()).toMatchObject({ ...NOT_RUN, record: { ...NOT_RUN.record, fixed: [] } });
  });

  test('SARIF files give findings that a command keeps, masked, and a missing file is otherwise an error', async () => {
    const files = holding({ 'a.sarif': sarif('one', [`It leaks ${API_KEY}.`]), 'b.sarif': sarif('two', []) });
    const diagnostics = `a.sarif\r\n\n  ${path.join(files.workspace, 'b.sarif')}\n`;
    const { run, say, sticky } = await openReview({ inputs: GATED });
    expect((await run({ inputs: { diagnostics } })).errors).toEqual([
      expect.stringContaining('a.sarif does not exist'),
    ]);

    const found = { status: 1, record: { complete: true, findings: [{ tool: 'one', location: { line: 1 } }] } };
    expect(await run({ ...files, inputs: { diagnostics } })).toMatchObject(found);
    expect(await say('maintainer', '/lazycoder review')).toMatchObject(found);

    const state = inflateRawSync(Buffer.from(/(\S+) -->$/.exec(sticky().body)[1], 'base64')).toString();
    expect(JSON.parse(state).observed.sarif).toHaveLength(1);
    expect(state).not.toContain(API_KEY);
  });

  test('SARIF too large to remember must be given again', async () => {
    const { run } = await openReview({ after: LONG });
    const files = holding({ 'a.sarif': sarif('one', LINES.map(String).map(sha256)) });
    await run({ ...files, inputs: { diagnostics: 'a.sarif' } });
    expect((await run()).errors).toEqual([expect.stringContaining('too many results to remember')]);
  });
});

describe('the signed state', () => {
  const SEAL = {
    secret: 'a-long-secret-for-the-state',
    repositoryUrl: 'https://git.example/acme/shop',
    pullNumber: 7,
    baseBranch: 'main',
    name: 'lazycoder',
  };
  const dismissals = [{ fingerprint: 'f1', who: 'owner', why: 'It says --> and é.' }];
  const stateWith = (fields) => ({
    memory: { ...NO_MEMORY, dismissals, ...fields },
    last_early_command: 3,
    inline_owed: [],
  });
  const LINE = sealState(stateWith({}), SEAL);

  test('a state comes back whole, also from a comment that was saved with CRLF', () => {
    expect(openState(`Text\r\n\r\n${LINE}\r\n`, SEAL)).toEqual(stateWith({}));
    expect(LINE.match(/-->/g)).toHaveLength(1);
  });

  test.each(Object.keys(SEAL))('it does not open under another %s', (field) => {
    expect(openState(LINE, { ...SEAL, [field]: SEAL[field] + 1 })).toBeNull();
  });

  test('it does not open with any character changed', () => {
    const edit = (index, character) => LINE.slice(0, index) + character + LINE.slice(index + 1);
    fc.assert(
      fc.property(fc.nat(LINE.length - 1), fc.constantFrom(...'0aA+= \n'), (index, character) => {
        fc.pre(LINE[index] !== character);
        expect(openState(edit(index, character), SEAL)).toBeNull();
      }),
      { seed: 1, numRuns: 500 },
    );
  });

  test.each([
    ['packed', Array.from({ length: 2000 }, (_, index) => sha256(String(index))).join('')],
    ['unpacked', 'a'.repeat(3_000_000)],
  ])('a memory that is too large when %s loses what matters least', (_, lines) => {
    const line = sealState(stateWith({ seen: { lines, files: 'abcdef' } }), SEAL);
    expect(line.length).toBeLessThanOrEqual(MAX_STATE_CHARS);
    expect(openState(line, SEAL)).toEqual(stateWith({ seen: { lines: '', files: 'abcdef' } }));
  });
});
