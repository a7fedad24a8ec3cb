import { openReview } from '../support/github-review.js';
import { installSampleTools, runChecksIn, SAMPLE_FINDINGS, sampleFiles } from '../support/sample-project.js';

test('ESLint, tsc and node --test give findings at the right lines, in a job that has only their result', async () => {
  const { run, say, repository, github } = await openReview({
    before: { ...sampleFiles('base'), '.gitignore': 'node_modules/\n' },
    after: sampleFiles('change'),
    inputs: { commands: 'true', 'fail-on': 'request-changes' },
  });
  installSampleTools(repository.dir);
  const { resultFile } = await runChecksIn(repository.dir);

  const checks = Array(3).fill({ status: 'failed' });
  const failed = { status: 1, record: { complete: true, checks, findings: SAMPLE_FINDINGS } };
  expect(await run({ inputs: { checks: resultFile } })).toMatchObject(failed);
  expect(github.inline.map(({ path, line }) => `${path}:${line}`)).toEqual(['src/cart.js:14', 'test/cart.test.js:10']);
  expect(await say('maintainer', '/lazycoder review')).toMatchObject(failed);
}, 300_000);
