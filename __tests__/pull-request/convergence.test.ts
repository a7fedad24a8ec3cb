import fc from 'fast-check';
import { planInline } from '../../src/pull-request/inline.js';
import { holds } from '../properties/seeded.js';
import { openReview, reviewer } from '../support/github-review.js';
import { billed, counted } from '../support/github-spending.js';
import { review as reviewOf } from '../support/review-job.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

const FLAWED = { 'a.py': 'a = WRONG\n' };
const TWO = { ...FLAWED, 'b.py': 'b = UNSAFE\n' };
const ROTATED = { inputs: { 'state-secret': 'a-secret-that-has-been-rotated' } };
const INJECTION = { 'a.py': 'def find(cursor, name):\n    cursor.execute("SELECT * FROM t WHERE n = " + name)\n' };

const threadsOf = ({ inline }) => inline.filter(({ in_reply_to_id }) => !in_reply_to_id);
const isOpen = ({ body }) => /^<!-- .* open( offline)? -->/.test(body);
const openPaths = (github) =>
  threadsOf(github)
    .filter(isOpen)
    .map(({ path }) => path)
    .sort();

/** Holds the first two requests that match until both have come. */
function together(github, pattern) {
  const { promise, resolve } = deferred();
  let arrived = 0;
  github.disturb(pattern, { times: 2, before: () => (++arrived === 2 ? resolve() : promise) });
}

function deferred() {
  let resolve;
  const promise = new Promise((done) => (resolve = done));
  return { promise, resolve };
}

describe('two first runs at once', () => {
  test('leave one summary and one comment for each finding, and both are counted', async () => {
    const review = await openReview({ after: TWO });
    const { run, github } = review;
    together(github, /^POST .*reviews$/);
    together(github, /^POST .*issues\/7\/comments$/);
    const results = await Promise.all([run(), run()]);
    expect([github.comments.length, openPaths(github)]).toEqual([1, ['a.py', 'b.py']]);
    expect(results.flatMap(({ warnings }) => warnings)).toEqual([]);
    expect(counted(review)).toBeCloseTo(billed(review), 5);
  });

  test('keep a finding that only the later summary has', async () => {
    let answer = reviewer;
    const { run, github } = await openReview({ after: TWO, answer: (request) => answer(request) });
    await run();
    const [thorough] = github.comments.splice(0);
    answer = scriptedReviewer({ flag: [{ quote: 'WRONG' }] });
    await run();
    github.addComment(thorough.author, thorough.body);
    expect((await run()).record.findings).toHaveLength(2);
    expect([github.comments.length, openPaths(github)]).toEqual([1, ['a.py', 'b.py']]);
  });

  test.each([
    [[], [0]],
    [[1], [1]],
    [
      [0, 2],
      [0, 2],
    ],
  ])('of three comments on a finding, with replies to %j, %j stay', async (answered, staying) => {
    const { run, github } = await openReview({ after: FLAWED });
    await run();
    const [first] = github.inline;
    const copies = [first, github.addInline(first.author, first), github.addInline(first.author, first)];
    for (const index of answered) github.addReply('contributor', copies[index], 'Why?');
    await run();
    expect(threadsOf(github)).toEqual(staying.map((index) => copies[index]));
  });
});

test("a finding that an older commit's run stores late is judged against the newer commit", async () => {
  const { run, push, github } = await openReview({
    after: { 'x.sh': 'echo WRONG x.sh\n' },
    answer: scriptedReviewer({
      flag: [{ quote: 'WRONG' }],
      decide: ({ text }) => (text.includes('echo right') ? { truth: 'fixed' } : {}),
    }),
  });
  await run();
  const [late] = github.comments.splice(0);
  push({ 'x.sh': 'echo right x.sh\n' });
  github.disturb(/as diff$/, { before: () => github.comments.push(late) });
  expect((await run()).record).toMatchObject({ findings: [], fixed: [{ location: { file: 'x.sh' } }] });
  expect(openPaths(github)).toEqual([]);
});

describe.each([
  ['another base branch', ({ github }) => void (github.pull.baseBranch = 'release')],
  ['a rotated key', () => ROTATED],
])('after %s', (_, forget) => {
  test('comments on findings that are gone are closed, and not called fixed', async () => {
    const review = await openReview({ after: { ...TWO, 'c.py': 'c = WRONG\n' } });
    const { run, push, github } = review;
    await run();
    push({ 'a.py': 'a = 2\n', 'b.py': null });
    await run(forget(review));
    expect([github.comments.length, github.inline.length, openPaths(github)]).toEqual([1, 3, ['c.py']]);
    expect(github.inline.map(({ body }) => body.split('\n')[1])).toEqual([
      expect.stringMatching(/No longer reported.*no longer part of the change/),
      expect.stringMatching(/No longer reported.*not found again/),
      expect.stringContaining('R13'),
    ]);
  });
});

describe('with no memory of a finding, its comment', () => {
  const deciding = (fields) =>
    scriptedReviewer({ flag: [{ quote: 'WRONG' }], decide: (candidate) => fields(candidate) });

  test.each([
    ['refuted', deciding(() => ({ truth: 'refuted' })), /Ruled out on a second reading/],
    ['a note', deciding(() => ({ confidence: 0.1 })), /now only a note/],
    ['a duplicate', deciding(({ id }) => ({ duplicate_of: id === 'C2' ? 'C1' : null })), /same root cause/],
  ])('is closed when it is now %s', async (_, second, wording) => {
    let answer = reviewer;
    const after = { 'a.py': 'a = WRONG\nb = WRONG\n' };
    const { run, github } = await openReview({ after, answer: (request) => answer(request) });
    await run();
    answer = second;
    const { record } = await run(ROTATED);
    expect(github.inline.filter(isOpen)).toHaveLength(record.findings.length);
    expect(github.inline[1].body).toMatch(wording);
  });

  test.each([
    ['no model is asked', ({ inputs }) => (inputs.offline = 'true')],
    ['the mode is off', ({ inputs }) => (inputs.mode = 'off')],
    ['the answers are unusable', ({ model }) => (model.answer = () => ({ text: 'Hm.' }))],
    ['its file cannot be fetched', ({ github }) => Object.assign(github.limits, { diffFiles: 0, patchLines: 0 })],
    [
      'its file is past the end of the list',
      ({ github }) => Object.assign(github.limits, { diffFiles: 0, listedFiles: 0 }),
    ],
  ])('stays open when %s', async (_, hinder) => {
    const model = { answer: reviewer };
    const { run, github, push } = await openReview({ after: FLAWED, answer: (request) => model.answer(request) });
    await run();
    push({ 'a.py': 'a = 2\n' });
    const inputs = { ...ROTATED.inputs };
    hinder({ inputs, model, github });
    expect((await run({ inputs })).record).not.toBeNull();
    expect(openPaths(github)).toEqual(['a.py']);
  });

  test('is closed by the detectors alone if they alone had found it', async () => {
    const inputs = { 'anthropic-api-key': '', offline: 'true' };
    const { run, github, push } = await openReview({ after: INJECTION, inputs });
    await run();
    expect(openPaths(github)).toEqual(['a.py']);
    push({ 'a.py': 'a = 2\n' });
    await run();
    expect(openPaths(github)).toEqual([]);
  });
});

test('a comment is closed when the settings dismiss its finding, and stays open while that is unresolved', async () => {
  const { record } = await reviewOf({ 'a.py': ['+a = WRONG'] }, reviewer);
  const [finding] = record.findings;
  const posted = [{ id: 1, path: 'a.py', fingerprint: finding.fingerprint, state: 'open', markdown: 'Wrong.' }];
  const updatesFor = (lists) =>
    planInline(
      { record: { ...record, findings: [], ...lists }, change: { files: [] }, headSha: 'a1', remembered: [] },
      posted,
    ).update;
  expect(updatesFor({ dismissed: [{ ...finding, by: 'settings', who: null, why: 'R13 is off.' }] })).toMatchObject([
    { state: 'dismissed', markdown: expect.stringMatching(/Left out by the settings/) },
  ]);
  expect(updatesFor({ unresolved: [finding] })).toEqual([]);
});

/** Lets runs make their requests about comments one at a time, in the order that the test chooses. */
function takingTurns({ github, run }) {
  const waiting = [];
  let onPause = () => undefined;
  let line;
  const turns = { editsOverlapped: false };
  const pattern = { test: (request) => /comments|reviews/.test((line = request)) };
  const before = () =>
    new Promise((release) => {
      waiting.push({ release, edits: /^PATCH .*issues/.test(line) });
      turns.editsOverlapped ||= waiting.filter(({ edits }) => edits).length > 1;
      onPause();
    });
  github.disturb(pattern, { times: Infinity, before });
  const untilPause = (act) =>
    new Promise((resolve, reject) => {
      onPause = resolve;
      act(reject);
    });
  const advance = (index) =>
    waiting.length > 0 && untilPause(() => waiting.splice(index % waiting.length, 1)[0].release());
  return Object.assign(turns, {
    start: (options) => untilPause((reject) => run(options).then(() => onPause(), reject)),
    advance,
    async finish(picks = [0]) {
      for (let step = 0; waiting.length > 0; step++) await advance(picks[step % picks.length]);
    },
  });
}

test('whatever overlaps, the next write leaves one summary, one open comment for each finding, and every reply', async () => {
  const FILES = ['x.sh', 'y.sh', 'z.sh'];
  const HEADS = [['x.sh', 'y.sh'], ['y.sh', 'z.sh'], ['x.sh'], []];
  const contents = (flawed) =>
    Object.fromEntries(FILES.map((file) => [file, `echo ${flawed.includes(file) ? 'WRONG' : 'right'} ${file}\n`]));
  const review = await openReview({
    after: contents(HEADS[0]),
    answer: scriptedReviewer({
      flag: [{ quote: 'WRONG' }],
      decide: ({ text }) => (text.includes('echo right') ? { truth: 'fixed' } : {}),
    }),
  });
  const { github, anthropic } = review;
  const heads = [review.head, ...HEADS.slice(1).map((flawed) => review.push(contents(flawed)))];
  const turns = takingTurns(review);

  const round = fc.record({
    event: fc.constantFrom('again', 'again', 'push', 'push', 'retarget', 'rotate', 'reply'),
    head: fc.nat(HEADS.length - 1),
    steps: fc.array(fc.nat(2), { maxLength: 12, size: 'max' }),
  });
  const picks = fc.array(fc.nat(2), { minLength: 1, maxLength: 5 });

  await holds(10, [fc.array(round, { minLength: 2, maxLength: 4 }), picks], async (rounds, picks) => {
    for (const list of [github.comments, github.inline, anthropic.requests]) list.length = 0;
    Object.assign(github.pull, { head: heads[0], baseBranch: 'main' });
    turns.editsOverlapped = false;
    const inputs = {};
    const replies = [];
    for (const [index, { event, head, steps }] of rounds.entries()) {
      if (event === 'push') github.pull.head = heads[head];
      if (event === 'retarget') github.pull.baseBranch = `release-${index}`;
      if (event === 'rotate') inputs['state-secret'] = `the-rotated-secret-${index}`;
      if (event === 'reply') await turns.finish(picks);
      if (event === 'reply' && github.inline[0])
        replies.push(github.addReply('contributor', threadsOf(github).at(-1), 'Why?'));
      await turns.start({ inputs: { ...inputs } });
      for (const pick of steps) await turns.advance(pick);
    }
    await turns.finish(picks);
    await turns.start({ inputs });
    await turns.finish();

    expect(github.comments).toEqual([review.sticky()]);
    expect(review.sticky().body).toContain(github.pull.head.slice(0, 7));
    expect(openPaths(github)).toEqual(HEADS[heads.indexOf(github.pull.head)]);
    expect(new Set(threadsOf(github).map(({ path }) => path)).size).toBe(threadsOf(github).length);
    for (const { in_reply_to_id: id } of replies)
      expect(threadsOf(github)).toContainEqual(expect.objectContaining({ id }));

    // A new secret cannot open the old sum, and of two edits under way at once GitHub keeps only the later.
    expect(counted(review)).toBeLessThan(billed(review) + 1e-5);
    if (!inputs['state-secret'] && !turns.editsOverlapped) expect(counted(review)).toBeCloseTo(billed(review), 5);
  });
});
