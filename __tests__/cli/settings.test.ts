import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { reviewChange } from '../../src/app/review-change.js';
import { settingsOf } from '../settings/loading.js';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.js';
import { changeOf, diffOf, manyFiles, SQL_INJECTION } from '../support/review-job.js';
import { API_KEY, ROOT, runCli } from '../support/run-cli.js';
import { RUBRIC, scriptedModel, scriptedReviewer, stageOf } from '../support/scripted-reviewer.js';

const SLIP = ['+total = sum(items[1:])'];
const INJECTION = { 'app/db.py': ['+def find(cursor, name):', `+${SQL_INJECTION}`] };
const flagging = (rule_id = 'R13') => scriptedReviewer({ flag: [{ quote: 'items[1:]', rule_id }] });

/** Reviews a diff through the CLI, in a checkout that has these settings. */
async function reviewUnder(yaml, { files = { 'app/a.py': SLIP }, answer = flagging(), args = [], tree = {} } = {}) {
  const cwd = temporaryFolder();
  writeFiles(cwd, { '.git': '', '.lazycoder.yml': yaml, ...tree });
  const anthropic = await startAnthropic({ apiKey: API_KEY, answer });
  try {
    const run = await runCli(['-', '--json', ...args], { cwd, anthropic, input: diffOf(files) });
    return Object.assign(run, { cwd, bodies: anthropic.requests.map(({ body }) => body) });
  } finally {
    await anthropic.close();
  }
}

const statuses = ({ json }) => json.files.map(({ status, reason }) => (reason ? `${status}: ${reason}` : status));

test('with no settings, the slip asks for changes', async () => {
  expect(await reviewUnder('')).toMatchObject({ status: 1, json: { verdict: 'REQUEST_CHANGES', mode: 'self' } });
});

test('model, max-tokens, draft-effort and review-effort shape the requests, and the record keeps them', async () => {
  const run = await reviewUnder('model: claude-sonnet-5-6\nmax-tokens: 9000\ndraft-effort: low\nreview-effort: max');
  const asked = (effort) => ({ model: 'claude-sonnet-5-6', max_tokens: 9000, output_config: { effort } });
  expect(run.bodies).toMatchObject([asked('low'), asked('max')]);
  expect(run.json.settings).toContainEqual({ name: 'max-tokens', value: '9000', origin: '.lazycoder.yml:2' });
});

test('mode', async () => {
  expect(await reviewUnder('mode: off')).toMatchObject({ status: 0, bodies: [], json: { verdict: 'SKIPPED' } });
  expect((await reviewUnder('mode: separate')).bodies[1].messages).toHaveLength(1);
});

test('fail-on, which a flag overrides', async () => {
  expect((await reviewUnder('fail-on: block')).status).toBe(0);
  expect((await reviewUnder('fail-on: block', { args: ['--fail-on', 'request-changes'] })).status).toBe(1);
});

test.each([
  ['max-cost: 0.01', [], 'Raise max-cost'],
  ['', ['--max-cost', '0.01'], 'Raise max-cost'],
  ['model: unpriced\nmax-run-tokens: 1000', [], 'Raise max-run-tokens'],
  ['model: unpriced', ['--max-run-tokens', '1000'], 'Raise max-run-tokens'],
])('the cap in %j %j leaves the change unreviewed', async (yaml, args, remedy) => {
  const run = await reviewUnder(yaml, { args });
  expect([run.bodies, run.status, statuses(run)]).toEqual([[], 1, ['unreviewed: over the cap on spending']]);
  expect(run.json.rule_errors[0].message).toContain(remedy);
});

test('ignore and linguist-generated', async () => {
  const files = { 'app/a.py': SLIP, 'gen/b.py': SLIP, 'c.py': ['+c = 1'] };
  const run = await reviewUnder('ignore: [app/]', { files, tree: { 'gen/.gitattributes': '*.py linguist-generated' } });
  expect(statuses(run)).toEqual(['skipped: ignored by the settings', 'skipped: generated', 'reviewed']);
  expect(JSON.stringify(run.bodies)).not.toContain('items[1:]');
});

test('rules: a severity', async () => {
  expect((await reviewUnder('rules: { R13: high }')).json.verdict).toBe('BLOCK');
});

test('rules: off', async () => {
  const run = await reviewUnder('rules: { R7: off }', { files: INJECTION, args: ['--offline'] });
  expect([run.json.findings, run.json.rubric.length]).toEqual([[], 16]);
});

test("rules: a team's own", async () => {
  const rule =
    '{ category: money, question: Are sums whole?, checks: [slices], flag-when: One is short., severity: high }';
  const run = await reviewUnder(`rules:\n  T1: ${rule}`, { answer: flagging('T1') });
  expect(run.json).toMatchObject({ verdict: 'BLOCK', findings: [{ rule_id: 'T1' }] });
  expect(JSON.stringify(run.bodies[0].system)).toMatch(/T1 money \(high\).*Are sums whole.*slices.*One is short/);
});

test('paths: mode, rules and instructions', async () => {
  const yaml = `paths:
  auth/: { mode: separate, instructions: Mind the session. }
  demo/: { rules: { R13: off } }
  old/: { mode: off }`;
  const run = await reviewUnder(yaml, { files: { 'auth/a.py': SLIP, 'demo/b.py': SLIP, 'old/c.py': SLIP } });
  expect(run.json.units.map(({ files, mode }) => [...files, mode])).toEqual([
    ['auth/a.py', 'separate'],
    ['demo/b.py', 'self'],
  ]);
  expect(run.json.findings).toMatchObject([{ location: { file: 'auth/a.py' } }]);
  const told = run.bodies.map((body) => JSON.stringify(body)).filter((text) => text.includes('Mind the session.'));
  expect(told.map((text) => text.includes('auth/a.py'))).toEqual([true, true]);
});

test('allow', async () => {
  const offline = (yaml) => reviewUnder(yaml, { files: INJECTION, args: ['--offline'] });
  expect((await offline('allow: { "security:sql-injection": [tests/] }')).json.verdict).toBe('BLOCK');
  expect((await offline('allow: { "security:sql-injection": [app/] }')).json).toMatchObject({
    findings: [],
    dismissed: [{ code: 'security:sql-injection' }],
  });
});

test("the team's documents reach the model", async () => {
  const tree = { 'AGENTS.md': 'We count in cents.', 'app/REVIEW.md': 'Sums are whole.', 'web/REVIEW.md': 'Not ours.' };
  const [{ system, messages }] = (await reviewUnder('', { tree })).bodies;
  expect(JSON.stringify(system)).toContain('We count in cents.');
  expect(JSON.stringify(messages)).toContain('Sums are whole.');
  expect(JSON.stringify([system, messages])).not.toContain('Not ours.');
});

test('checks: one that did not run prevents approval', async () => {
  const { json } = await reviewUnder('checks: [{ name: unit, run: npm test }]', { answer: scriptedReviewer() });
  expect(json).toMatchObject({ verdict: 'REQUEST_CHANGES', checks: [{ name: 'unit', status: 'not_run' }] });
});

describe('limits', () => {
  test.each([
    ['diff-bytes: 50', /limit of 50 bytes/],
    ['files: 1', /limit of 1\b/],
  ])('%s refuses the diff', async (limit, message) => {
    const run = await reviewUnder(`limits: { ${limit} }`, { files: { 'a.py': SLIP, 'b.py': SLIP } });
    expect([run.status, run.stderr]).toEqual([3, expect.stringMatching(message)]);
  });

  test('line-chars', async () => {
    expect(statuses(await reviewUnder('limits: { line-chars: 9 }'))).toEqual([
      'unreviewed: a line is longer than 9 characters',
    ]);
  });

  test('unit-tokens and parallel-calls', async () => {
    let [running, most] = [0, 0];
    const answer = async (body) => {
      most = Math.max(most, ++running);
      await sleep(50);
      running -= 1;
      return scriptedReviewer()(body);
    };
    const run = await reviewUnder('limits: { unit-tokens: 1500, parallel-calls: 1 }', {
      files: manyFiles(4, 2500),
      answer,
    });
    expect([run.json.units.length, run.json.complete, most]).toEqual([4, true, 1]);
  });

  test.each([
    ['lookup-calls: 2', 2],
    ['lookup-bytes: 1', 1],
  ])('%s', async (limit, served) => {
    const answer = (body) =>
      JSON.stringify(body.messages).includes('budget is spent')
        ? scriptedReviewer()(body)
        : { tool: 'list_files', input: { path: '' } };
    const run = await reviewUnder(`limits: { ${limit} }`, { answer, args: ['--tree', '.'] });
    expect(run.json.lookups).toHaveLength(served);
  });

  test('call-seconds', async () => {
    const run = await reviewUnder('limits: { call-seconds: 1 }', { answer: () => ({ fault: 'hang' }) });
    expect([run.status, run.stderr]).toEqual([3, expect.stringMatching(/\b1 s/)]);
  });

  test('description-chars', async () => {
    const model = scriptedModel(scriptedReviewer());
    await reviewChange({
      change: changeOf({ 'a.py': SLIP }),
      description: { title: 'Sums', body: 'abcdefghij' },
      settings: await settingsOf('limits: { description-chars: 5 }'),
      ...{ model, base: null, head: null, credentials: [], warnings: [] },
    });
    expect(model.requests[0].messages[0].text).toContain('abcd…');
  });
});

test('--base takes policy from the tip of the ref, whatever the branch or the work tree says', async () => {
  const { dir, git, commit, write } = createRepository({ 'a.py': '' });
  git('checkout', '--quiet', '-b', 'topic');
  commit({ 'a.py': 'a = 1\n', 'docs/b.md': 'b\n', '.lazycoder.yml': 'ignore: ["*"]\n' });
  git('checkout', '--quiet', 'main');
  commit({ '.lazycoder.yml': 'ignore: [docs/]\n' });
  git('checkout', '--quiet', 'topic');
  write({ '.lazycoder.yml': 'mode: of\n' });

  const run = await runCli(['--base', 'main', '--offline', '--json'], { cwd: dir });
  expect(run.json.files.filter(({ status }) => status === 'skipped')).toMatchObject([{ path: 'docs/b.md' }]);
  expect(run.json.warnings).toEqual([
    expect.stringContaining('reviewed under the old policy'),
    expect.stringMatching(/would not load.*\.lazycoder\.yml:1: mode/),
  ]);
});

describe('--sarif', () => {
  test('writes the findings', async () => {
    const { cwd } = await reviewUnder('', { args: ['--sarif', 'out/review.sarif'] });
    const { runs } = JSON.parse(readFileSync(path.join(cwd, 'out', 'review.sarif'), 'utf8'));
    expect(runs[0].results).toMatchObject([{ ruleId: 'R13' }]);
  });

  test('refuses a bad path before spending', async () => {
    const run = await reviewUnder('', { args: ['--sarif', '.'] });
    expect([run.status, run.bodies, run.stderr]).toEqual([
      3,
      [],
      expect.stringContaining('Give --sarif a writable file'),
    ]);
  });

  test('leaves no file when there is no review', async () => {
    const run = await reviewUnder('mode: of', { args: ['--sarif', 'review.sarif'] });
    expect([run.status, existsSync(path.join(run.cwd, 'review.sarif'))]).toEqual([3, false]);
  });
});

test('--diagnostics takes several SARIF files to triage', async () => {
  const sarif = (name, uri) => {
    const locations = [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } } }];
    const results = [{ level: 'error', message: { text: `Seen by ${name}.` }, locations }];
    return JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name } }, results }] });
  };
  const run = await reviewUnder('', {
    files: { 'a.py': SLIP, 'b.py': ['+b = c'] },
    answer: scriptedReviewer(),
    tree: { 'one.sarif': sarif('one', 'a.py'), 'two.sarif': sarif('two', 'b.py') },
    args: ['--diagnostics', 'one.sarif', '--diagnostics', 'two.sarif'],
  });
  expect([run.bodies.map(stageOf), run.json.findings.map(({ tool }) => tool)]).toEqual([
    ['find', 'triage'],
    ['one', 'two'],
  ]);
});

describe('lazycoder config and rules', () => {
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
});

describe('lazycoder init', () => {
  const WORKFLOW = '.github/workflows/lazycoder.yml';
  const read = (dir, file) => readFileSync(path.join(dir, file), 'utf8').replaceAll('\r\n', '\n');

  test("writes the manual's workflow at the top of the checkout, and says what comes next", async () => {
    const { dir } = createRepository({ 'src/a.js': '' });
    const run = await runCli(['init'], { cwd: path.join(dir, 'src') });
    expect(run).toMatchObject({ status: 0, stderr: '' });
    expect(run.stdout).toMatch(/^Wrote .*lazycoder\.yml\nWrote \.lazycoder\.yml\n[^]*OWNER[^]*ANTHROPIC_API_KEY/);
    expect(read(dir, WORKFLOW)).toBe(/^```yaml\n([^]*?)^```/m.exec(read(ROOT, 'README.md'))[1]);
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
});
