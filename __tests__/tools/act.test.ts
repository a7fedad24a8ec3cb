import { execFile } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { parse, stringify } from 'yaml';
import { examples } from '../support/manual.js';
import { API_KEY, INJECTION, openReview } from '../support/github-review.js';
import { createRepository, temporaryFolder } from '../support/repository.js';
import { ROOT, TOOLS_PATH } from '../support/run-action.js';

/** No container, no download, and act's own servers on loopback. */
const FLAGS = [
  ...['--platform', 'ubuntu-latest=-self-hosted', '--container-daemon-socket', '-', '--action-offline-mode'],
  ...['--no-cache-server', '--cache-server-addr', '127.0.0.1', '--artifact-server-addr', '127.0.0.1'],
];

/** Runs a workflow that uses the Action as a published one, with no checkout, and then prints its outputs. */
function act(review, inputs) {
  const steps = [
    { id: 'review', uses: 'OWNER/lazycoder@v1', with: inputs },
    {
      if: 'always()',
      env: Object.fromEntries(
        ['verdict', 'exit-code', 'report-path'].map((name) => [
          name.replace('-', '_'),
          `\${{ steps.review.outputs.${name} }}`,
        ]),
      ),
      run: 'echo "outputs: $verdict $exit_code $(test -s "$report_path" && echo report || echo no-report)"',
    },
  ];
  const workflow = { on: 'pull_request', jobs: { review: { 'runs-on': 'ubuntu-latest', steps } } };
  return runWorkflow(review, stringify(workflow));
}

function runWorkflow({ github, anthropic }, workflow, eventName = 'pull_request', event = github.event()) {
  const action = temporaryFolder();
  for (const name of ['action.yml', 'package.json', 'config', 'dist'])
    cpSync(path.join(ROOT, name), path.join(action, name), { recursive: true });

  const project = createRepository({ '.github/workflows/review.yml': workflow, 'event.json': JSON.stringify(event) });

  const variables = {
    GITHUB_API_URL: github.apiUrl,
    GITHUB_SERVER_URL: github.serverUrl,
    GITHUB_REPOSITORY: 'acme/shop',
    ANTHROPIC_BASE_URL: anthropic.url,
  };
  const args = [
    ...[eventName, '--eventpath', 'event.json', '--local-repository', `OWNER/lazycoder@v1=${action}`, ...FLAGS],
    ...['--secret', 'GITHUB_TOKEN=workflow-token', '--secret', `ANTHROPIC_API_KEY=${API_KEY}`],
    ...Object.entries(variables).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
  ];
  const env = { PATH: TOOLS_PATH, HOME: temporaryFolder(), ACT_DISABLE_VERSION_CHECK: '1' };
  return new Promise((resolve, reject) => {
    execFile('act', args, { cwd: project.dir, env }, (error, stdout, stderr) => {
      if (error?.code === 'ENOENT') reject(new Error('act is missing: run .ci/install-tools'));
      else resolve({ status: error?.code ?? 0, log: stdout + stderr });
    });
  });
}

const KEY = { 'anthropic-api-key': '${{ secrets.ANTHROPIC_API_KEY }}' };

test('a blocked change gets one comment, and fails the job only under a gate', async () => {
  const review = await openReview({ after: INJECTION });
  const outputs = expect.stringContaining('outputs: BLOCK 2 report');
  expect(await act(review, KEY)).toEqual({ status: 0, log: outputs });
  expect(await act(review, { ...KEY, 'fail-on': 'block' })).toEqual({ status: 1, log: outputs });
  expect(review.github.comments).toMatchObject([
    { author: 'github-actions[bot]', body: expect.stringContaining('BLOCK') },
  ]);
  expect(review.anthropic.requests.length).toBeGreaterThan(0);
});

test('a secret that is not set skips the review and keeps the job green', async () => {
  const review = await openReview();
  const result = await act(review, { 'anthropic-api-key': '${{ secrets.NOT_SET }}', 'fail-on': 'block' });
  expect(result).toEqual({ status: 0, log: expect.stringContaining('outputs: SKIPPED 0 no-report') });
  expect(review.github.requests).toEqual([]);
});

// The others use actions that would have to be downloaded, or another provider.
const selfContained = examples.filter(({ text }) =>
  Object.values(parse(text).jobs).every(({ steps }) => steps.every((step) => step.with?.['anthropic-api-key'])),
);

test.each(selfContained)('the workflow in $name, as written, posts the review and stays green', async ({ text }) => {
  const review = await openReview({ after: INJECTION });
  expect(await runWorkflow(review, text)).toMatchObject({ status: 0 });
  expect(review.github.comments).toMatchObject([{ body: expect.stringContaining('BLOCK') }]);
});

test('the documented workflow with commands, given a gate, blocks a change until a maintainer accepts it', async () => {
  const text = `${selfContained.find(({ name }) => name.startsWith('README')).text}          fail-on: block\n`;
  const review = await openReview({ after: INJECTION });
  const { github } = review;
  expect(await runWorkflow(review, text)).toMatchObject({ status: 1 });

  const command = github.commentEvent(github.addComment('maintainer', '/lazycoder accept The shop is down.'));
  expect(await runWorkflow(review, text, 'issue_comment', command)).toMatchObject({ status: 0 });
  expect(github.statuses.map(({ state }) => state)).toEqual(['failure', 'success']);
});
