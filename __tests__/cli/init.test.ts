import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createRepository } from '../support/repository.js';
import { ROOT, runCli } from '../support/run-cli.js';

const WORKFLOW = '.github/workflows/lazycoder.yml';
const read = (dir, file) => readFileSync(path.join(dir, file), 'utf8').replaceAll('\r\n', '\n');

test("writes the manual's workflow at the top of the checkout, and says what comes next", async () => {
  const { dir } = createRepository({ 'src/a.js': '' });
  const run = await runCli(['init'], { cwd: path.join(dir, 'src') });
  expect(run).toMatchObject({ status: 0, stderr: '' });
  expect(run.stdout).toMatch(/^Wrote .*lazycoder\.yml\nWrote \.lazycoder\.yml\n[^]*OWNER[^]*ANTHROPIC_API_KEY/);
  expect(read(dir, WORKFLOW)).toBe(/^```yaml\n([^]*?)^```/m.exec(read(ROOT, 'docs/action.md'))[1]);
});

test('the starter changes nothing as it is, and loads with its comments removed', async () => {
  const { dir: cwd, write } = createRepository();
  const filed = async () =>
    (await runCli(['config', '--json'], { cwd })).json.settings.filter(({ origin }) => origin !== 'built-in');
  await runCli(['init'], { cwd });
  expect(await filed()).toEqual([]);

  write({ '.lazycoder.yml': read(cwd, '.lazycoder.yml').replace(/^# (?=[a-z-]+:| )/gm, '') });
  expect(await filed()).toHaveLength(8);
});

test('overwrites nothing, under either spelling', async () => {
  const { dir, git } = createRepository({ [WORKFLOW]: 'ours', '.lazycoder.yaml': 'mode: off' });
  const { status, stdout } = await runCli(['init'], { cwd: dir });
  expect([status, git('status', '--porcelain')]).toEqual([0, '']);
  expect(stdout).toMatch(/^Kept .*\nKept \.lazycoder\.yaml, which already exists\n/);
});

test('needs a checkout that it can write to', async () => {
  const { dir } = createRepository({ '.github': 'a file' });
  expect(await runCli(['init'])).toMatchObject({ status: 3, stderr: expect.stringContaining('in no git checkout') });
  expect(await runCli(['init'], { cwd: dir })).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('Cannot write'),
  });
});
