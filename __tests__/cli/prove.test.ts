import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { keepTests } from '../../src/app/fix/tests.js';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { untilTestEnds } from '../support/github-pull.js';
import { createRepository, filesUnder, temporaryFolder, writeFiles } from '../support/repository.js';
import { runCli, sampleDiff } from '../support/run-cli.js';
import { scriptedReviewer, stageOf } from '../support/scripted-reviewer.js';

const SETTINGS = 'prove:\n  - files: "*.js"\n    run: node "$TEST"\n';

/** On a machine where the sandbox cannot be found. */
async function withoutSandbox(args, settings) {
  const work = createRepository({ 'a.js': 'good();\n', '.lazycoder.yml': settings });
  work.commit({ 'a.js': 'bad();\n' });
  const answer = scriptedReviewer({ flag: [{ quote: 'bad' }], decide: () => ({ fix: 'better();' }) });
  const anthropic = untilTestEnds(await startAnthropic({ answer }));
  const run = await runCli([...args, '--base', 'HEAD~'], {
    cwd: work.dir,
    anthropic,
    env: { PATH: temporaryFolder() },
  });
  expect(anthropic.requests.map(({ body }) => stageOf(body))).toEqual(['find', 'triage']);
  expect([run.status, work.git('status', '--porcelain')]).toEqual([1, '']);
  return run;
}

test.each([
  ['a sandbox', SETTINGS, /apt-get install bubblewrap|Use a Linux machine/],
  ['a command', '', /Say how to run a test file under "prove"/],
])('without %s the review goes on, with the remedy', async (_, settings, remedy) => {
  expect((await withoutSandbox(['--prove', '--json'], settings)).json).toMatchObject({
    complete: true,
    findings: [{ proof: null }],
    warnings: [expect.stringMatching(remedy)],
  });
});

test('fix --prove applies nothing that it could not test', async () => {
  expect((await withoutSandbox(['fix', '--prove'], SETTINGS)).stderr).toContain('a.js:1, because no test proves it');
});

test('a diff cannot be proved', async () => {
  const { status, stderr } = await runCli([sampleDiff('plain'), '--prove']);
  expect([status, stderr]).toEqual([3, expect.stringContaining('needs a checkout')]);
});

test('a kept test replaces no file and follows no link', () => {
  const [root, outside] = [temporaryFolder(), temporaryFolder()];
  writeFiles(root, { 'mine.js': 'mine', 'same.js': 'test' });
  symlinkSync(outside, join(root, 'out'), 'junction');
  const findings = ['new/a.js', 'mine.js', 'same.js', 'out/a.js'].map((path) => ({ proof: { path, test: 'test' } }));
  expect(keepTests({ findings }, root)).toEqual([
    'Wrote the test new/a.js. Read it before you run it.',
    'Not written: the test mine.js, because another file has that name.',
    'Not written: the test out/a.js, because it is reached through a link.',
  ]);
  expect([filesUnder(root), filesUnder(outside)]).toEqual([
    { [join('new', 'a.js')]: 'test', 'mine.js': 'mine', 'same.js': 'test' },
    {},
  ]);
});
