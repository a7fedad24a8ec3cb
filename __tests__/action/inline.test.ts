import { openReview, reviewer } from '../support/github-review.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

const REVIEWS = /^POST .*reviews$/;
const FLAWED = { 'a.py': 'a = WRONG\n' };
const places = ({ inline }) => inline.map(({ path, side, line }) => `${path} ${side} ${line}`);

test('high and medium findings go on their lines, either side, in one review, and into the SARIF', async () => {
  const { run, github, head, sticky } = await openReview({
    before: { 'guard.py': 'one = 1\ncheck(UNSAFE)\n' },
    after: { 'guard.py': 'one = 1\n', 'résumé.py': 'a = WRONG\nb = UGLY\n' },
    answer: scriptedReviewer({
      flag: [{ quote: 'WRONG' }, { quote: 'UNSAFE', rule_id: 'R7' }, { quote: 'UGLY', rule_id: 'R15' }],
    }),
  });
  const { sarif, warnings } = await run();
  expect([places(github), warnings]).toEqual([['guard.py LEFT 2', 'résumé.py RIGHT 1'], []]);
  expect(github.reviews).toMatchObject([{ event: 'COMMENT', commit_id: head }]);
  expect(sticky().body).toContain('UGLY');
  expect(sarif.runs[0].results).toHaveLength(3);
  expect(github.statuses).toEqual([]);
});

test('a suggestion arrives byte for byte on its range, and one that does not parse is only advice', async () => {
  const fix = 'a = "é <b> @team | ``` $& \\n"  \nb = {\t"k": 1}';
  const { run, github } = await openReview({
    after: { 'a.py': 'a = WRONG\nb = 2\nc = UNSAFE\n' },
    answer: scriptedReviewer({
      flag: [
        { quote: 'WRONG', end_line: 2 },
        { quote: 'UNSAFE', rule_id: 'R7' },
      ],
      decide: ({ rule_id }) => ({ fix: rule_id === 'R7' ? 'c = safe(1' : fix }),
    }),
  });
  await run();
  const [broken, sound] = github.inline;
  expect(sound).toMatchObject({ start_line: 1, line: 2, start_side: 'RIGHT' });
  expect(/^(`{4,}|~{3,})suggestion\n(.*)\n\1$/ms.exec(sound.body)[2]).toBe(fix);
  expect(broken.body).toContain('c = safe(1');
  expect(broken.body).not.toMatch(/[`~]suggestion/);
});

test('of 65 findings ten go inline after Retry-After, and no later run posts the next ten', async () => {
  const lines = Array.from({ length: 65 }, (_, index) => `value_${index} = WRONG + ${index}\n`);
  const { run, github, sticky } = await openReview({ after: { 'a.py': lines.join('') } });
  github.disturb(REVIEWS, { status: 403, message: 'secondary rate limit', headers: { 'retry-after': '1' } });
  await run();
  expect(github.received(REVIEWS)).toHaveLength(2);
  expect(sticky().body).toContain('a.py:65');

  await run();
  github.comments.length = 0;
  await run();
  expect([github.reviews.length, github.inline.length]).toEqual([1, 10]);
});

test.each([
  ['0', 0],
  ['1', 1],
])('max-inline: %s', async (limit, count) => {
  const { run, github } = await openReview({ after: { 'a.py': 'a = WRONG\nb = UNSAFE\n' } });
  await run({ inputs: { 'max-inline': limit } });
  expect(places(github)).toEqual(['a.py RIGHT 2'].slice(0, count));
});

test.each([
  ['after its comments were created', { status: 502, takesEffect: true }, 1],
  ['before that', { status: 502 }, 2],
])('a review that fails %s leaves no duplicate', async (_, fault, posts) => {
  const { run, github } = await openReview({ after: FLAWED });
  github.disturb(REVIEWS, fault);
  expect((await run()).warnings).toEqual([]);
  expect([github.received(REVIEWS).length, github.inline.length]).toEqual([posts, 1]);
});

test('a 422 loses nothing', async () => {
  const { run, github, sticky } = await openReview({ after: FLAWED });
  github.disturb(REVIEWS, { status: 422, message: 'Line could not be resolved' });
  expect(await run()).toMatchObject({
    status: 0,
    warnings: [expect.stringContaining('Could not post the inline comments')],
    annotations: ['::warning file=a.py,line=1,endLine=1::R13 (medium): This line gives the wrong result.'],
  });
  expect(sticky().body).toContain('This line gives the wrong result.');
});

test('a token that cannot comment annotates instead', async () => {
  const { run } = await openReview({ before: { 'a.py': 'check(UNSAFE)\n' }, after: FLAWED });
  expect(await run({ inputs: { 'github-token': 'read-only-token' } })).toMatchObject({
    status: 0,
    annotations: [
      expect.stringMatching(/^::error file=a.py::R7 \(high\), removed line 1: /),
      expect.stringMatching(/^::warning file=a.py,line=1/),
    ],
  });
});

test("someone else's copy of a marker hides no finding and is never edited", async () => {
  const { run, github, push } = await openReview({ after: FLAWED });
  await run();
  const [copy] = github.inline;
  const { body } = Object.assign(copy, { author: 'visitor' });
  github.comments.length = 0;
  await run();
  push({ 'a.py': 'a = 2\n' });
  await run();
  expect(github.inline).toMatchObject([{ body }, { body: expect.stringContaining('Fixed') }]);
});

test.each([
  ['workflow-token', false],
  ['pushing-token', true],
])('a fixed finding is marked in place, and unmarked when it returns (%s)', async (token, resolves) => {
  const { run, github, push } = await openReview({ after: FLAWED, inputs: { 'github-token': token } });
  for (let count = 0; count < 120; count++) github.addInline('visitor', { path: 'a.py', line: 1, body: 'Hm.' });
  await run();
  const comment = github.inline.at(-1);
  const { body } = comment;

  push({ 'a.py': 'a = 2\n' });
  expect((await run()).warnings).toEqual([]);
  expect(comment).toMatchObject({ body: expect.stringContaining('Fixed'), resolved: resolves });

  push(FLAWED);
  await run();
  expect([comment, github.reviews.length]).toMatchObject([{ body, resolved: false }, 1]);
});

test('lines that were already reviewed get a new comment only for a high finding', async () => {
  let answer = scriptedReviewer();
  const code = 'a = WRONG\nb = UNSAFE\n';
  const { run, github, push } = await openReview({ after: { 'a.py': code }, answer: (request) => answer(request) });
  await run();
  answer = reviewer;
  push({ 'a.py': `${code}c = WRONG\n` });
  expect((await run()).record.findings).toHaveLength(3);
  await run();
  expect(places(github)).toEqual(['a.py RIGHT 2', 'a.py RIGHT 3']);
});
