import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.js';
import { runBuiltCli } from '../support/run-cli.js';
import { createSampleProject, runChecksIn, SAMPLE_FINDINGS } from '../support/sample-project.js';

const resultsIn = ({ resultFile }) => JSON.parse(readFileSync(resultFile, 'utf8'));
const review = (dir, { resultFile }, ...args) =>
  runBuiltCli(['--base', 'main', '--offline', '--json', '--checks', resultFile, ...args], { cwd: dir });

/** A branch whose one check runs `script.sh`. */
function scripted(base, head, check = {}) {
  const checks = [{ name: 'script', run: 'bash script.sh', ...check }];
  const repository = createRepository({ '.lazycoder.yml': JSON.stringify({ checks }), 'script.sh': base });
  repository.git('switch', '--quiet', '--create', 'work');
  return { ...repository, headSha: repository.commit({ 'script.sh': head, 'new.txt': 'new\n' }) };
}

test('ESLint, tsc and node --test give findings at the right lines, which replay covers', async () => {
  const { dir, headSha } = createSampleProject();
  const checks = await runChecksIn(dir);
  expect([checks.status, resultsIn(checks).head_sha]).toEqual([0, headSha]);

  const log = join(temporaryFolder(), 'log.jsonl');
  const { status, json } = await review(dir, checks, '--log', log);
  expect([status, json.complete, json.checks.map(({ status }) => status)]).toEqual([1, true, Array(3).fill('failed')]);
  expect(json.findings).toMatchObject(SAMPLE_FINDINGS);
  expect((await runBuiltCli(['replay', log])).stdout).toContain('1 verdict reproduced');
});

test('their old failures are excused when lines move, and new ones on top are not', async () => {
  const { dir, git, commit } = createSampleProject();
  const edit = (change) =>
    commit(
      Object.fromEntries(
        ['src/cart.js', 'test/cart.test.js'].map((path) => [path, change(readFileSync(join(dir, path), 'utf8'))]),
      ),
    );
  const statuses = async () => resultsIn(await runChecksIn(dir)).checks.map(({ status }) => status);
  git('branch', '--force', 'main');

  edit((text) => `// A heading.\n\n${text}`);
  expect(await statuses()).toEqual(Array(3).fill('failed_on_base'));
  edit((text) => text.replace('sum + price', 'sum == price'));
  expect(await statuses()).toEqual(Array(3).fill('failed'));
});

test.each([
  ['passed', 0, 'exit 1', 'true'],
  ['failed', 1, 'true', 'exit 1'],
  ['failed_on_base', 1, 'echo broke in 5ms; exit 1', 'echo broke in 7ms; exit 1'],
  ['not_run', 127, 'no-such-tool', 'no-such-tool'],
  ['timed_out', null, 'true', 'sleep 20'],
])('a check ends as %s, and the command exits 0', async (status, exit_code, base, head) => {
  const checks = await runChecksIn(scripted(base, head, { timeout: 3 }).dir);
  expect([checks.status, resultsIn(checks).checks]).toMatchObject([0, [{ run: 'bash script.sh', status, exit_code }]]);
});

test('the commands come from the base, and the tree from the commit that --head names', async () => {
  const { dir, commit, write } = scripted('true', 'true');
  const head = commit({
    '.lazycoder.yml': 'checks: [{ name: script, run: "true" }]',
    'script.sh': 'echo head; exit 1',
  });
  commit({ 'script.sh': 'echo later' });
  write({ 'script.sh': 'echo edited' });
  const checks = await runChecksIn(dir, ['--base', 'main', '--head', head]);
  expect(checks.stderr).toContain('uncommitted changes');
  expect(resultsIn(checks)).toMatchObject({ head_sha: head, checks: [{ status: 'failed', stdout: 'head\n' }] });
  expect((await review(dir, checks)).json).toMatchObject({ complete: false, checks: [{ status: 'other_commit' }] });
});

test('the result is never written through a link', async () => {
  const { dir } = scripted('true', 'true');
  const outside = temporaryFolder();
  symlinkSync(join(outside, 'target'), join(dir, 'checks.json'));
  symlinkSync(outside, join(dir, 'reports'));
  for (const out of ['checks.json', 'reports/checks.json']) {
    const run = await runBuiltCli(['checks', '--base', 'main', '--out', out], { cwd: dir });
    expect([run.status, readdirSync(outside)]).toEqual([3, []]);
  }
});

test.each([
  [null, 'apt-get install bubblewrap'],
  ['setting up uid map: Permission denied', 'kernel.apparmor_restrict_unprivileged_userns=0'],
  ['Unknown option --size', '0.8 or later'],
])('with a bubblewrap that says %j, nothing runs', async (complaint, remedy) => {
  const PATH = temporaryFolder();
  symlinkSync(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim(), join(PATH, 'git'));
  if (complaint) {
    writeFiles(PATH, { bwrap: `#!/bin/sh\necho "bwrap: ${complaint}" >&2; exit 1` });
    chmodSync(join(PATH, 'bwrap'), 0o755);
  }
  const trace = join(temporaryFolder(), 'ran');
  const checks = await runChecksIn(scripted('true', `echo > ${trace}`).dir, undefined, { PATH });
  expect(checks).toMatchObject({ status: 3, stderr: expect.stringContaining(remedy) });
  expect([trace, checks.resultFile].filter(existsSync)).toEqual([]);
});
