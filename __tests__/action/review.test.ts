import { engineVersion } from '../../src/install/package-root.js';
import { startProxy } from '../support/github-proxy.js';
import { manyFiles, untilTestEnds } from '../support/github-pull.js';
import { API_KEY, openReview, reviewer, searchingFor } from '../support/github-review.js';
import { temporaryFolder } from '../support/repository.js';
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
  expect(first).toMatchObject({ status: 0, warnings: [], stderr: '', record: { head_sha: head } });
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
  expect([review.github.comments, review.github.inline]).toEqual([[], []]);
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

test('behind a proxy, both services are reached through it', async () => {
  const { run, github, anthropic } = await openReview({ after: manyFiles(20), answer: searchingFor('src') });
  const proxy = untilTestEnds(await startProxy({ github: github.apiUrl, anthropic: anthropic.url }));
  const env = {
    http_proxy: proxy.url,
    GITHUB_API_URL: proxy.addressOf('github'),
    ANTHROPIC_BASE_URL: proxy.addressOf('anthropic'),
  };
  expect(await run({ env })).toMatchObject({ outputs: { verdict: 'APPROVE' }, warnings: [] });
  expect(github.received(/codeload/)).toHaveLength(1);
  const tunnelled = proxy.tunnels.map(({ localPort }) => localPort);
  expect(github.requests.filter(({ remotePort }) => !tunnelled.includes(remotePort))).toEqual([]);
  expect(proxy.tunnels).toContainEqual(expect.objectContaining({ target: new URL(env.ANTHROPIC_BASE_URL).host }));
  expect(github.comments).toHaveLength(1);
});

test('with no checkout, the model can search files that the change does not touch', async () => {
  const { run, anthropic } = await openReview({
    before: manyFiles(30, 'lib'),
    answer: searchingFor('lib_29'),
  });
  expect((await run()).record).toMatchObject({ verdict: 'APPROVE', lookups: [{ tool: 'search' }] });
  expect(JSON.stringify(anthropic.requests[1].body.messages.at(-1))).toContain('lib/f0029.py');
});

test.each(['whole', 'shallow', 'no'])(
  '70 changed files and a search cost at most 30 requests with %s checkout',
  async (kind) => {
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
    expect(github.requests.length).toBeLessThanOrEqual(30);
  },
);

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

test('text from the change and the model is no command to the runner, and the key stays out of everything', async () => {
  const reason = `Bad.\n::error::forged\n##[error]forged \u001b[31m ${API_KEY}`;
  const { run, github } = await openReview({
    after: { '##[group]a.py': 'a = WRONG\n' },
    answer: scriptedReviewer({ flag: [{ quote: 'WRONG', reason }] }),
  });
  const { stdout, summary, record } = await run();
  const log = stdout.split('\n').filter((line) => !line.startsWith('::add-mask::'));
  expect(log.join()).toContain('forged');
  expect(log.filter((line) => /^\s*::|##\[/.test(line) || line.includes('\u001b'))).toEqual([]);
  expect(JSON.stringify([log, summary, record, github.comments, github.inline])).not.toContain(API_KEY);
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
