import { engineVersion } from '../../src/install/package-root.js';
import { planInline } from '../../src/pull-request/inline.js';
import { manyFiles } from '../support/github-pull.js';
import { API_KEY, openReview, reviewer, searchingFor } from '../support/github-review.js';
import { temporaryFolder } from '../support/repository.js';
import { review } from '../support/review-job.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

const short = (sha) => sha.slice(0, 7);

test('one comment follows the pull request, and stays on its commit when the quota runs out', async () => {
  let answer = reviewer;
  const { run, github, push, head } = await openReview({ answer: (request) => answer(request) });
  const expectComment = (verdict, sha) => {
    expect(github.comments).toHaveLength(1);
    expect(github.comments[0].body).toMatch(new RegExp(`${verdict}.*${short(sha)}`, 's'));
  };

  const first = await run();
  expect(first).toMatchObject({ status: 0, warnings: [], record: { head_sha: head } });
  expect(first.masks).toContain(API_KEY);
  expectComment('APPROVE', head);

  const second = push({ 'a.py': 'a = WRONG\n' });
  await run();
  expectComment('REQUEST_CHANGES', second);

  answer = () => ({ status: 402, type: 'billing_error' });
  const third = push({ 'a.py': 'a = 4\n' });
  expect((await run()).summary).toMatch(new RegExp(`${short(third)}.* was not reviewed`));
  expectComment('REQUEST_CHANGES', second);
});

test('a commit that is overtaken during its review does not take the comment', async () => {
  const review = await openReview({
    after: { 'a.py': 'a = WRONG\n' },
    answer: (request) => {
      review.push({ 'a.py': 'a = 3\n' });
      return reviewer(request);
    },
  });
  expect(await review.run()).toMatchObject({
    record: { verdict: 'REQUEST_CHANGES', head_sha: review.head },
    warnings: [expect.stringContaining('has moved on')],
  });
  expect([review.sticky(), review.github.inline]).toEqual([undefined, []]);
});

test('on Enterprise Server, links go to the head and to the merge base on that server', async () => {
  const kept = 'one = 1\ntwo = 2\nthree = 3\nfour = 4\nfive = 5\n';
  const { run, github, head, mergeBase } = await openReview({
    enterprise: true,
    before: { 'old.py': `${kept}check(UNSAFE)\n` },
    meanwhile: { 'old.py': `zero = 0\n${kept}check(UNSAFE)\n` },
    after: { 'old.py': null, 'new.py': kept, 'résumé.py': 'a = WRONG\n' },
  });
  await run({ env: { GITHUB_SERVER_URL: 'https://git.example' } });
  const [{ body }] = github.comments;
  expect(body).toContain(`https://git.example/acme/shop/blob/${mergeBase}/old.py#L6`);
  expect(body).toContain(`https://git.example/acme/shop/blob/${head}/r%C3%A9sum%C3%A9.py#L1`);
  expect(body).toContain('résumé.py');
  expect(body).toContain('https://git.example/acme/shop/actions/runs/42');
});

test('with no checkout, the model can search files that the change does not touch', async () => {
  const { run, anthropic } = await openReview({
    before: manyFiles(30, 'lib'),
    answer: searchingFor('lib_29'),
  });
  expect((await run()).record).toMatchObject({ verdict: 'APPROVE', lookups: [{ tool: 'search' }] });
  expect(JSON.stringify(anthropic.requests[1].body.messages.at(-1))).toContain('lib/f0029.py');
});

test.each([
  [30, 'whole'],
  [30, 'shallow'],
  [33, 'no'],
])('70 changed files and a search cost at most %i requests with %s checkout', async (most, kind) => {
  const files = manyFiles(70);
  const { run, github, repository } = await openReview({
    before: files,
    meanwhile: { '.lazycoder.yml': 'max-inline: 5\n', 'AGENTS.md': 'Be brief.\n' },
    after: Object.fromEntries(Object.entries(files).map(([path, text]) => [path, `${text}eval("1")\n`])),
    answer: searchingFor('eval'),
    inputs: { commands: 'true' },
  });
  github.pull.head = repository.commit({ 'src/f0000.py': 'a = WRONG\n' });
  github.label('maintainer', 'lazycoder:self');

  // What actions/checkout leaves by default: the test merge, and neither of its parents.
  const shallow = temporaryFolder();
  repository.git('merge', '--quiet', '--no-edit', 'main');
  repository.git('clone', '--quiet', '--depth=1', '--no-local', '.', shallow);

  const { record } = await run({ workspace: { whole: repository.dir, shallow, no: null }[kind] });
  expect([record.files.length, record.complete, github.inline.length]).toEqual([70, true, 1]);
  expect(github.requests.map(({ line }) => line).slice(most)).toEqual([]);
});

test('past 20,000 lines, what the list lacks is unreviewed, and a checkout fills the gap', async () => {
  const { run, repository } = await openReview({ after: { 'a.py': 'a = 2\n', 'big.py': 'x = 1\n'.repeat(20_001) } });
  const statuses = ({ record }) => record.files.map((file) => file.status);
  const listed = await run({ inputs: { 'fail-on': 'block' } });
  expect([listed.status, statuses(listed)]).toEqual([1, ['reviewed', 'unreviewed']]);
  expect(statuses(await run({ workspace: repository.dir }))).toEqual(['reviewed', 'reviewed']);
});

test('files past the end of the list make the review incomplete', async () => {
  const { run, github } = await openReview({ after: manyFiles(5), limits: { diffFiles: 1, listedFiles: 3 } });
  expect((await run()).record).toMatchObject({ verdict: 'REQUEST_CHANGES', complete: false });
  expect(github.comments[0].body).toContain('2 more files');
});

test('a pull request that changes nothing is skipped', async () => {
  const { run } = await openReview({ after: {} });
  expect(await run()).toMatchObject({ status: 0, outputs: { verdict: 'SKIPPED' }, errors: [] });
});

test('a review too long for a comment is cut there, and whole in the report', async () => {
  const lines = Array.from({ length: 200 }, (_, index) => `value_${index} = WRONG + ${index}\n`);
  const { run, github } = await openReview({
    after: { 'a.py': lines.join('') },
    answer: scriptedReviewer({ flag: [{ quote: 'WRONG', reason: 'It is wrong. '.repeat(40) }] }),
  });
  const { record, summary, warnings } = await run();
  expect([record.findings.length, warnings]).toEqual([200, []]);
  expect(github.comments[0].body.length).toBeLessThanOrEqual(65_536);
  expect(summary.length).toBeGreaterThan(65_536);
});

test('inputs reach the model', async () => {
  const { run, anthropic, github } = await openReview({ after: { 'a.py': 'a = WRONG\n' } });
  const efforts = { 'draft-effort': 'low', 'review-effort': 'max' };
  const inputs = { model: 'claude-sonnet-5-6', 'max-tokens': '9000', mode: 'separate', comment: 'false', ...efforts };
  expect((await run({ inputs })).record.mode).toBe('separate');
  expect(anthropic.requests.map(({ body }) => [body.model, body.max_tokens, body.output_config.effort])).toEqual([
    ['claude-sonnet-5-6', 9000, 'low'],
    ['claude-sonnet-5-6', 9000, 'max'],
  ]);
  expect(github.received(/comments/)).toEqual([]);
});

test.each([
  ['latest', 0],
  [engineVersion(), 0],
  ['0.3.0', 1],
])('version: %s draws %i warnings', async (version, count) => {
  const { run } = await openReview();
  const { warnings } = await run({ inputs: { version, 'anthropic-api-key': '' } });
  expect(warnings.filter((warning) => warning.includes('pins the engine'))).toHaveLength(count);
});

describe('inline comments', () => {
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
    expect((await run()).waits).toEqual([1000]);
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

  test('one anchor that GitHub refuses costs no other comment, and only it is tried again', async () => {
    const after = {
      ...Object.fromEntries([...'abde'].map((name) => [`${name}.sh`, 'echo WRONG\n'])),
      'c.sh': 'echo 1\necho WRONG\n',
    };
    // Git gives the whole change, but GitHub shows no patch for c.sh.
    const { run, github, repository } = await openReview({ after, limits: { diffFiles: 0, patchLines: 1 } });
    const workspace = repository.dir;
    expect(await run({ workspace })).toMatchObject({
      warnings: [expect.stringContaining('Line could not be resolved')],
      annotations: [expect.stringContaining('file=c.sh,line=2')],
    });
    expect(github.inline.map(({ path }) => path)).toEqual(['a.sh', 'b.sh', 'd.sh', 'e.sh']);

    github.limits.patchLines = 2;
    await run({ workspace });
    expect(places(github).slice(4)).toEqual(['c.sh RIGHT 2']);
  });

  test('a run says once which permission resolving needs, and no later run repeats it', async () => {
    const { run, push } = await openReview({ after: { 'b.sh': 'echo WRONG\n', 'c.sh': 'echo WRONG\n' } });
    await run();
    push({ 'b.sh': null, 'c.sh': null, 'd.sh': 'echo 1\n' });
    expect((await run()).warnings).toEqual([expect.stringMatching(/resolving one needs "contents: write"/)]);
    expect((await run()).warnings).toEqual([]);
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
    expect((await run()).warnings).toEqual(resolves ? [] : [expect.stringContaining('"contents: write"')]);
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
});

describe('the plan of inline comments', () => {
  const added = (newLine) => ({ kind: 'added', text: '', oldLine: null, newLine });
  const hunks = [[1, 2], [20]].map((numbers) => ({ heading: '', lines: numbers.map(added) }));
  const change = { files: [{ path: 'a.py', hunks }] };

  test.each([
    ['a range that leaves its hunk', { end_line: 3 }],
    ['a range across two hunks', { end_line: 20 }],
    ['a line on the other side', { side: 'old' }],
    ['a file outside the change', { file: 'b.py' }],
  ])('%s takes no place inline, and the others keep theirs', async (_, fields) => {
    const { record } = await review(
      { 'a.py': ['+a = WRONG', '+b = WRONG'] },
      scriptedReviewer({ flag: [{ quote: 'WRONG' }] }),
    );
    Object.assign(record.findings[0].location, fields);
    const { create } = planInline({ record, change, headSha: 'a1', maxInline: 1, commands: false, owed: [] }, []);
    expect(create.map(({ anchor }) => anchor)).toEqual([{ path: 'a.py', line: 2, side: 'RIGHT' }]);
  });
});
