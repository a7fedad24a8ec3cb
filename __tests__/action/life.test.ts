import path from 'node:path';
import { findingId } from '../../src/render/markdown/inline.js';
import { openReview } from '../support/github-review.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
import { runCli } from '../support/run-cli.js';
import { shownLines, stageOf } from '../support/scripted-reviewer.js';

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
}, 300_000);
