import { openReview } from '../support/github-review.js';
import { stageOf } from '../support/scripted-reviewer.js';

const WRONG_EVENT = /only on pull_request events for branches of this repository/;
const TARGET = { GITHUB_EVENT_NAME: 'pull_request_target' };

const openProving = (options = {}) =>
  openReview({
    before: { 'a.py': 'a = 1\n', '.lazycoder.yml': 'prove:\n  - files: "*.py"\n    run: python "$TEST"\n' },
    after: { 'a.py': 'a = WRONG\n' },
    inputs: { prove: 'true', commands: 'true' },
    ...options,
  });
const stagesOf = ({ requests }) => requests.map(({ body }) => stageOf(body));

test.each([
  ['a fork', { fork: true }, {}, WRONG_EVENT],
  ['pull_request_target', {}, { env: TARGET }, WRONG_EVENT],
  ['a fork under pull_request_target', { fork: true }, { env: TARGET }, WRONG_EVENT],
  ['a job with no checkout', {}, { workspace: undefined }, /actions\/checkout with "fetch-depth: 0"/],
])('no test is written or run for %s, and the review says why', async (_, pull, step, why) => {
  const { run, repository, anthropic } = await openProving(pull);
  const { record } = await run({ workspace: repository.dir, ...step });
  expect(record).toMatchObject({ complete: true, findings: [{ proof: null }], warnings: [expect.stringMatching(why)] });
  expect(stagesOf(anthropic)).toEqual(['find', 'triage']);
});

test('nor with the setting alone', async () => {
  const { run, repository, anthropic } = await openProving({ inputs: {} });
  const { record } = await run({ workspace: repository.dir });
  expect([record.warnings, stagesOf(anthropic)]).toEqual([[], ['find', 'triage']]);
});

test('nor for a comment, for which no sandbox is even sought', async () => {
  const { say, repository, anthropic } = await openProving();
  const { record } = await say('maintainer', '/lazycoder review', { workspace: repository.dir });
  expect([record, stagesOf(anthropic)]).toMatchObject([
    { findings: [{ proof: null }], warnings: [] },
    ['find', 'triage'],
  ]);
});
