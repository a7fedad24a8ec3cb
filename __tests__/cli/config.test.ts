import path from 'node:path';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.js';
import { runCli } from '../support/run-cli.js';
import { RUBRIC } from '../support/scripted-reviewer.js';

async function chosen(args, options) {
  const { json } = await runCli(['config', '--json', ...args], options);
  return json.settings.filter(({ origin }) => origin !== 'built-in').map((entry) => Object.values(entry).join(' | '));
}

test('shows every value and where it came from', async () => {
  const { dir } = createRepository({ '.lazycoder.yml': 'model: a\nmax-tokens: 1\nmax-cost: 2\n', 'src/a.js': '' });
  const env = { LAZYCODER_MODEL: 'b', LAZYCODER_MAX_TOKENS: '9000' };
  const { status, stdout } = await runCli(['config', '--model', 'c'], { cwd: path.join(dir, 'src'), env });
  expect(status).toBe(0);
  expect(stdout.split('\n').map((row) => row.replace(/ +/g, ' '))).toEqual(
    expect.arrayContaining([
      'model c --model',
      'max-tokens 9000 LAZYCODER_MAX_TOKENS',
      'max-cost 2 .lazycoder.yml:3',
      'mode self built-in',
    ]),
  );
});

test('reads the work tree, or the commit that --base names, or the file that --config names', async () => {
  const { dir: cwd, write } = createRepository({ '.lazycoder.yml': 'max-cost: 1' });
  write({ '.lazycoder.yml': 'max-cost: 2', 'ci/strict.yaml': 'fail-on: block' });
  expect(await chosen([], { cwd })).toEqual(['max-cost | 2 | .lazycoder.yml:1']);
  expect(await chosen(['--base', 'main'], { cwd })).toEqual(['max-cost | 1 | .lazycoder.yml:1']);
  expect(await chosen(['--config', 'ci/strict.yaml'], { cwd })).toEqual(['fail-on | block | ci/strict.yaml:1']);
});

test.each([
  ['Notepad', (text) => `\uFEFF${text}`],
  ['PowerShell', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
])('a file saved by %s reads the same', async (_, encode) => {
  const text = ['mode: off', 'checks:', '  - name: é', '    run: |', '      a', '      b', ''].join('\r\n');
  const { dir: cwd } = createRepository({ '.lazycoder.yml': encode(text) });
  const expected = ['mode | off | .lazycoder.yml:1', 'checks.é | a b (R14, 600 s) | .lazycoder.yml:3'];
  for (const args of [[], ['--base', 'main'], ['--config', '.lazycoder.yml']])
    expect(await chosen(args, { cwd })).toEqual(expected);
});

test('a faulty file exits 3 with its line', async () => {
  const { dir } = createRepository({ '.lazycoder.yml': '\nfailon: block' });
  expect(await runCli(['config'], { cwd: dir })).toMatchObject({
    status: 3,
    stdout: '',
    stderr: expect.stringMatching(/^lazycoder: \.lazycoder\.yml:2: failon: .* Did you mean fail-on\?/),
  });
});

test('a file that is not at the top of a checkout is not passed over in silence', async () => {
  const cwd = temporaryFolder();
  writeFiles(cwd, { '.lazycoder.yml': 'mode: off' });
  expect((await runCli(['config'], { cwd })).stderr).toContain('.lazycoder.yml in this folder is not read');
});

test("rules shows the file's changes, also on top of another rubric", async () => {
  const { dir: cwd } = createRepository({
    '.lazycoder.yml': 'rules: { R1: off, R2: high }',
    'ours/review_rules.json': JSON.stringify(RUBRIC.slice(0, 3)),
  });
  expect((await runCli(['rules', '--json'], { cwd })).json.rules).toHaveLength(16);
  expect((await runCli(['rules', '--json', '--config', 'ours'], { cwd })).json.rules).toMatchObject([
    { id: 'R2', severity_if_unjustified: 'high' },
    { id: 'R3' },
  ]);
});
