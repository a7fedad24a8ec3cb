import { AWS_REGION, BEDROCK_KEY, startBedrock } from '../support/bedrock-stand-in.js';
import { GITHUB_POSITIONS } from '../support/faults-github.js';
import { expectWhole, withReview } from '../support/faults-review.js';
import { startProxy } from '../support/github-proxy.js';
import { manyFiles, untilTestEnds } from '../support/github-pull.js';
import { allThatLeft, API_KEY, openLeaking, openReview, reviewer, searchingFor } from '../support/github-review.js';
import { temporaryFolder } from '../support/repository.js';
import { expectNotReviewed } from '../support/run-action.js';
import { scriptedReviewer, stageOf } from '../support/scripted-reviewer.js';

test('a review sets the outputs, the summary, the annotations and the exit status', async () => {
  const { runBuilt, head } = await openReview({
    before: { 'a.py': 'check(UNSAFE)\n' },
    after: { 'a.py': 'a = WRONG\n' },
  });
  expect(await runBuilt({ inputs: { 'github-token': 'read-only-token', 'fail-on': 'block' } })).toMatchObject({
    status: 1,
    stderr: '',
    outputs: { verdict: 'BLOCK', 'exit-code': '2', complete: 'true' },
    masks: [API_KEY, 'read-only-token'],
    warnings: [expect.stringContaining('pull-requests: write'), expect.stringContaining('will not count')],
    errors: [expect.stringContaining('This fails "fail-on: block"')],
    annotations: [
      expect.stringMatching(/^::error file=a.py::R7 \(high\), removed line 1: /),
      '::warning file=a.py,line=1,endLine=1::R13 (medium): This line gives the wrong result.',
    ],
    summary: expect.stringContaining('This line gives the wrong result.'),
    record: { head_sha: head },
    sarif: { version: '2.1.0' },
    log: expect.stringContaining(head),
  });
});

test('no key is a skip, and a crash is an error with no stack trace', async () => {
  const { runBuilt } = await openReview();
  const skip = await runBuilt({ inputs: { 'anthropic-api-key': '' } });
  expectNotReviewed(skip, 'SKIPPED', /anthropic-api-key/);

  const boom = `process.on('newListener', (name) => name === 'uncaughtException' && setTimeout(() => { throw new Error('boom') }))`;
  const crash = await runBuilt({ env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(boom)}` } });
  expectNotReviewed(crash, 'ERROR', /crashed \(boom\)/);
  expect([skip.stderr, crash.stderr]).toEqual(['', '']);
});

test('text from the change and the model is no command to the runner, and the key stays out of everything', async () => {
  const reason = `Bad.\n::error::forged\n##[error]forged \u001b[31m ${API_KEY}`;
  const { runBuilt, github } = await openReview({
    after: { '##[group]a.py': 'a = WRONG\n' },
    answer: scriptedReviewer({ flag: [{ quote: 'WRONG', reason }] }),
  });
  const { stdout, summary, record } = await runBuilt();
  const log = stdout.split('\n').filter((line) => !line.startsWith('::add-mask::'));
  expect(log.join()).toContain('forged');
  expect(log.filter((line) => /^\s*::|##\[/.test(line) || line.includes('\u001b'))).toEqual([]);
  expect(JSON.stringify([log, summary, record, github.comments, github.inline])).not.toContain(API_KEY);
});

test('behind a proxy, both services are reached through it', async () => {
  const { runBuilt, github, anthropic } = await openReview({ after: manyFiles(20), answer: searchingFor('src') });
  const proxy = untilTestEnds(await startProxy({ github: github.apiUrl, anthropic: anthropic.url }));
  const env = {
    http_proxy: proxy.url,
    GITHUB_API_URL: proxy.addressOf('github'),
    ANTHROPIC_BASE_URL: proxy.addressOf('anthropic'),
  };
  expect(await runBuilt({ env })).toMatchObject({
    outputs: { verdict: 'APPROVE' },
    warnings: [],
    stderr: '',
    status: 0,
  });
  expect(github.received(/codeload/)).toHaveLength(1);
  const tunnelled = proxy.tunnels.map(({ localPort }) => localPort);
  expect(github.requests.filter(({ remotePort }) => !tunnelled.includes(remotePort))).toEqual([]);
  expect(proxy.tunnels).toContainEqual(expect.objectContaining({ target: new URL(env.ANTHROPIC_BASE_URL).host }));
  expect(github.comments).toHaveLength(1);
});

test('Bedrock reviews with the credentials of the environment, and remembers only with a state-secret', async () => {
  const review = await openLeaking(BEDROCK_KEY);
  const server = untilTestEnds(await startBedrock({ answer: reviewer }));
  const home = temporaryFolder();
  // The cloud SDKs are kept from asking a metadata server.
  const confined = {
    HOME: home,
    USERPROFILE: home,
    AWS_EC2_METADATA_DISABLED: 'true',
    METADATA_SERVER_DETECTION: 'none',
  };
  const env = {
    ...confined,
    AWS_REGION,
    ANTHROPIC_BEDROCK_BASE_URL: server.url,
    AWS_BEARER_TOKEN_BEDROCK: BEDROCK_KEY,
  };
  const runBuilt = (inputs) => review.runBuilt({ inputs: { provider: 'bedrock', ...inputs }, env });

  const first = await runBuilt();
  expect(first).toMatchObject({
    warnings: [expect.stringContaining('set the input state-secret')],
    record: { provider: 'bedrock', findings: [{ rule_id: 'R13' }] },
  });
  expect(first.masks).toContain(BEDROCK_KEY);
  expect(allThatLeft(review, server, first)).not.toContain(BEDROCK_KEY);

  const signed = { 'state-secret': 'a-long-secret-for-the-state' };
  await runBuilt(signed);
  expect(await runBuilt(signed)).toMatchObject({ warnings: [], record: { usage: { calls: 0 } } });
});

const duringTriage = ({ model }, cancel) => {
  model.answer = (request) => {
    if (stageOf(request) !== 'triage') return reviewer(request);
    cancel();
    return { fault: 'hang' };
  };
};

const afterPosting =
  (position) =>
  ({ github }, cancel) =>
    github.disturb(GITHUB_POSITIONS[position], { before: cancel, takesEffect: true, wire: 'hang' });

test.each([
  ['SIGINT', 'during triage', duringTriage, { inline: 0, summaries: 0, receipts: 1 }],
  [
    'SIGKILL',
    'after the inline comments',
    afterPosting('the inline comments'),
    { inline: 3, summaries: 0, receipts: 0 },
  ],
  ['SIGTERM', 'after the comment', afterPosting('the comment'), { inline: 3, summaries: 1, receipts: 1 }],
])('%s %s leaves whole comments or none, and the next run is right', (signal, _, arrange, left) =>
  withReview(async (review) => {
    const { github, model, run, runBuilt } = review;
    const { status, outputs } = await runBuilt({ onSpawn: (child) => arrange(review, () => child.kill(signal)) });
    expect(status).not.toBe(0);
    expect([outputs.verdict, github.statuses]).toEqual([signal === 'SIGKILL' ? undefined : 'ERROR', []]);
    const receipts = github.comments.filter(({ body }) => body.startsWith('<!-- lazycoder receipt')).length;
    expect({ inline: github.inline.length, summaries: github.comments.length - receipts, receipts }).toEqual(left);

    model.answer = reviewer;
    const next = await run();
    expectWhole(review, next);
    expect(next.record.units.some(({ reused }) => reused)).toBe(left.summaries === 1);
  }),
);
