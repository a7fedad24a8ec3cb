import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { startOpenAi } from '../support/openai-stand-in.js';
import { answer, expectBlockedBy, reviewBy } from '../support/provider-runs.js';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.js';
import { diffOf, manyFiles } from '../support/review-job.js';
import { API_KEY, ROOT, runCli, sampleDiff } from '../support/run-cli.js';
import { aReview, aTriage, claimsIn, scriptedReviewer, stageOf } from '../support/scripted-reviewer.js';

const input = diffOf({ 'app/résumé.py': [' def total(items):', '+    return sum(items[1:])'] });
const flagging = (rule_id) => scriptedReviewer({ flag: rule_id ? [{ quote: 'items[1:]', rule_id }] : [] });

let anthropic;
afterEach(() => anthropic?.close());

async function reviewWith(answer, args = ['-'], options = {}) {
  await anthropic?.close();
  anthropic = await startAnthropic({ apiKey: API_KEY, answer });
  return runCli(args, { anthropic, input, ...options });
}

test.each([
  [null, [], 'APPROVE', 0],
  ['R13', [], 'REQUEST_CHANGES', 1],
  ['R4', [], 'BLOCK', 2],
  ['R13', ['--fail-on', 'block'], 'REQUEST_CHANGES', 0],
  ['R4', ['--fail-on', 'never'], 'BLOCK', 0],
])('a finding under %s with %j gives %s and exit %i', async (rule, args, verdict, status) => {
  const run = await reviewWith(flagging(rule), ['-', '--json', ...args]);
  expect([run.json.verdict, run.status, run.stderr]).toEqual([verdict, status, '']);
  expect(run.json).toMatchObject({ format_version: 1, provider: 'anthropic', model: 'claude-opus-5-6' });
  expect(run.json.usage.dollars).toBeGreaterThan(0);
});

test('an incomplete review fails even the gate that only stops BLOCK', async () => {
  const run = await reviewWith(() => ({ stopReason: 'refusal', category: 'cyber' }), ['-', '--fail-on', 'block']);
  expect([run.status, run.stdout]).toEqual([1, expect.stringContaining('REQUEST_CHANGES (incomplete)')]);
});

test.each([
  [{}, false],
  [{ FORCE_COLOR: '1' }, true],
  [{ FORCE_COLOR: '1', NO_COLOR: '1' }, false],
])('the report shows the cited line, and with %j colour is %s', async (env, coloured) => {
  const { stdout } = await reviewWith(flagging('R13'), ['-'], { env });
  expect(stdout).toContain('app/résumé.py:2');
  expect(stdout).toContain('return sum(items[1:])');
  expect(stdout.includes('\u001B')).toBe(coloured);
});

test('a diff that lost its final line ending gets the same review, and a warning', async () => {
  const whole = await reviewWith(flagging('R13'), ['-', '--json']);
  const pasted = await reviewWith(flagging('R13'), ['-', '--json'], { input: input.trimEnd() });
  expect([pasted.status, pasted.json.findings]).toEqual([1, whole.json.findings]);
  expect([whole.json.warnings, pasted.json.warnings]).toEqual([[], [expect.stringContaining('no line ending')]]);
});

test('flags win over the environment', async () => {
  const env = { LAZYCODER_MODEL: 'claude-sonnet-5-6', LAZYCODER_MAX_TOKENS: '9000' };
  await reviewWith(flagging(), ['-'], { env });
  expect(anthropic.requests[0].body).toMatchObject({ model: 'claude-sonnet-5-6', max_tokens: 9000 });
  await reviewWith(flagging(), ['-', '--model', 'claude-haiku-5-5', '--max-tokens', '5000', '--draft-effort', 'low'], {
    env,
  });
  expect(anthropic.requests[0].body).toMatchObject({
    model: 'claude-haiku-5-5',
    max_tokens: 5000,
    output_config: { effort: 'low' },
  });
});

test('68 files and 280 KB take few calls and few bytes, and read the shared prefix from the cache', async () => {
  const diff = diffOf(manyFiles(68, 4100));
  expect(diff.length).toBeGreaterThan(280_000);
  const run = await reviewWith(scriptedReviewer({ flag: [{ quote: '_0 =' }] }), ['-', '--json'], { input: diff });

  const first = anthropic.requests.filter(({ body }) => stageOf(body) === 'find');
  expect([run.json.complete, run.json.findings.length]).toEqual([true, 68]);
  expect(anthropic.requests.length).toBeLessThanOrEqual(12);
  expect(first.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThan(1.5 * diff.length + 25_000 * first.length);
  expect(anthropic.requests.filter(({ usage }) => usage.cache_read_input_tokens === 0)).toHaveLength(1);
});

test('the smallest change stays under 25 KB a call', async () => {
  await reviewWith(flagging());
  expect(anthropic.requests[0].bytes).toBeLessThan(25_000);
});

test('a journal lets a second run pay only for what the first did not get', async () => {
  const cwd = temporaryFolder();
  const args = ['-', '--json', '--journal', 'journal'];
  const outOfCredit = { status: 402, type: 'billing_error', message: 'No credit.' };
  const broken = await reviewWith((body, index) => (index === 0 ? flagging('R4')(body) : outOfCredit), args, { cwd });
  expect(broken.json).toMatchObject({ complete: false, unresolved: [{ rule_id: 'R4' }] });

  const resumed = await reviewWith(flagging('R4'), args, { cwd });
  expect(anthropic.requests.map(({ body }) => stageOf(body))).toEqual(['triage']);
  expect(resumed.json).toMatchObject({ verdict: 'BLOCK', complete: true });
});

test('a provider that answers nothing gives no verdict, and never echoes the key', async () => {
  const run = await reviewWith(() => ({ status: 401, type: 'authentication_error', message: `Bad key ${API_KEY}` }));
  expect([run.status, run.stdout]).toEqual([3, '']);
  expect(run.stderr).toMatch(/^lazycoder: Not reviewed\. .*key.*\n$/);
  expect(run.stderr).not.toContain(API_KEY);
});

describe('--base', () => {
  function branch() {
    const repository = createRepository({ 'a.py': 'a = 1\n', 'b.py': 'b = 1\n' });
    repository.git('checkout', '--quiet', '-b', 'topic');
    const head = repository.commit({ 'a.py': 'a = 1\ntotal = sum(items[1:])\n', 'docs/note.md': 'Note\n' });
    repository.git('checkout', '--quiet', 'main');
    repository.commit({ 'later.py': 'later = 1\n' });
    repository.git('checkout', '--quiet', 'topic');
    return { ...repository, head };
  }

  test('reviews what the branch changed, from any folder of it, and can look things up', async () => {
    const { dir, head } = branch();
    const answer = (body, index) =>
      index === 0 ? { tool: 'search', input: { text: 'b =', path: '' } } : flagging('R13')(body);
    const { json } = await reviewWith(answer, ['--base', 'main', '--json'], { cwd: path.join(dir, 'docs') });
    expect(json).toMatchObject({
      head_sha: head,
      files: [{ path: 'a.py' }, { path: 'docs/note.md' }],
      findings: [{ location: { line: 2 } }],
    });
    expect(JSON.stringify(anthropic.requests[1].body)).toContain('b.py:1: b = 1');
  });

  test('takes in uncommitted edits, and names the untracked files that it leaves out', async () => {
    const { dir, write } = branch();
    write({ 'b.py': 'b = 2\n', 'new.py': 'new = 1\n' });
    const { json } = await reviewWith(flagging(), ['--base', 'main', '--json'], { cwd: dir });
    expect(json).toMatchObject({
      head_sha: null,
      files: [{ path: 'a.py' }, { path: 'b.py' }, { path: 'docs/note.md' }],
    });
    expect(json.warnings).toEqual([
      'Not reviewed: 1 untracked file (new.py). Use git add to include one, or --untracked for all.',
    ]);
  });

  test('refuses a name that is no commit', async () => {
    expect(await runCli(['--base', 'nowhere'], { cwd: branch().dir })).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('"nowhere" is not a commit of this clone'),
    });
  });

  test('skips, and says so, when nothing has changed', async () => {
    const run = await reviewWith(flagging(), ['--base', 'topic'], { cwd: branch().dir });
    expect([run.status, anthropic.requests]).toEqual([0, []]);
    expect(run.stdout).toMatch(/Nothing has changed since "topic"[^]*SKIPPED \(not reviewed\)/);
  });
});

test('--tree gives a diff its repository', async () => {
  const cwd = temporaryFolder();
  writeFiles(cwd, { 'tree/lib.py': 'x = 1\n' });
  const answer = (body, index) => (index === 0 ? { tool: 'list_files', input: { path: '' } } : flagging()(body));
  await reviewWith(answer, ['-', '--tree', 'tree'], { cwd });
  expect(JSON.stringify(anthropic.requests[1].body)).toContain(
    'Entries: 1. This may not be all: this tree holds only some of the files\\nlib.py',
  );
});

test('--dry-run shows units, skips and a price, and asks nobody', async () => {
  const run = await reviewWith(flagging(), ['-', '--dry-run'], { input: input + diffOf({ 'yarn.lock': ['+x'] }) });
  expect([run.status, anthropic.requests]).toEqual([0, []]);
  expect(run.stdout).toMatch(/app\/résumé\.py[^]*yarn\.lock[^]*\$0\.\d\d/);
  expect((await runCli(['-', '--dry-run', '--json', '--model', 'mine'], { input })).json.estimate).toMatchObject({
    calls: 2,
    dollars: null,
  });
});

test('--dry-run says that proofs are not in its price', async () => {
  expect((await runCli(['-', '--dry-run', '--prove'], { input })).stderr).toContain('leaves out proofs');
  expect((await runCli(['-', '--dry-run'], { input })).stderr).not.toContain('proofs');
});

describe('with no model', () => {
  test.each([
    [['--offline'], 'plain', 2, 0],
    [['--offline'], 'removed-lines-only', 0, 0],
    [[], 'plain', 2, 1],
    [[], 'removed-lines-only', 3, 1],
    [['--fail-on', 'never'], 'removed-lines-only', 3, 1],
  ])('%j on %s exits %i after %i notice', async (args, name, status, notices) => {
    const run = await runCli([sampleDiff(name), ...args]);
    expect([run.status, run.stderr.split('ANTHROPIC_API_KEY is not set').length - 1]).toEqual([status, notices]);
    expect(run.stdout).toContain('the rubric was not evaluated');
    expect(run.stdout).not.toContain('APPROVE');
  });

  test('every planted line of the sample diffs is cited, and every bad one is refused', async () => {
    const folder = path.join(ROOT, 'fixtures', 'diffs');
    let planted = 0;
    for (const file of readdirSync(folder).filter((name) => name.endsWith('.expected.json'))) {
      const expected = JSON.parse(readFileSync(path.join(folder, file), 'utf8'));
      const run = await runCli([sampleDiff(file.replace('.expected.json', '')), '--offline', '--json']);
      const cited = expected.refuse
        ? run.status
        : run.json.findings.map(({ location: { file, line } }) => ({ file, line }));
      expect([file, cited]).toEqual([file, expected.refuse ? 3 : [expected.planted ?? []].flat()]);
      if (expected.planted) planted += 1;
    }
    expect(planted).toBe(38);
  });
});

test.each([
  [[], /needs a git checkout/],
  [['missing.diff'], /Cannot read missing\.diff/],
  [['-', '--base', 'main'], /either a diff or --base/],
  [['--base', 'main'], /needs a git checkout/],
  [['-', '--fail-on', 'blok'], /never, block, request-changes/],
  [['-', '--jsno'], /Did you mean --json/],
  [['-', '--tree', 'nowhere'], /is not a folder/],
  [['-', '--offline', '--agent', 'x'], /cannot be used with/],
  [['-', '--config', 'nowhere.json'], /Cannot read .*nowhere\.json/],
  [['-', '--log', '.'], /Cannot write the log/],
])('%j exits 3 with the cause and no stack trace', async (args, message) => {
  const run = await runCli(args, { input });
  expect(run).toMatchObject({ status: 3, stdout: '', stderr: expect.stringMatching(message) });
  expect(run.stderr).not.toMatch(/^\s+at /m);
});

test('--help, --version and rules need nothing', async () => {
  const { version } = JSON.parse(readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
  expect(await runCli(['--version'])).toMatchObject({ status: 0, stdout: `${version}\n` });
  expect(await runCli(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('--base <ref>') });
  expect(await runCli(['rules'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/R7\s+security/) });
  expect((await runCli(['rules', '--json'])).json.rules).toHaveLength(17);
});

test.each([['--help'], ['help']])('%s gives examples, then the commands by kind, then the flags', async (arg) => {
  const { status, stdout } = await runCli([arg]);
  expect([status, stdout.match(/^\S.*:$/gm).slice(0, 5)]).toEqual([
    0,
    ['Examples:', 'Everyday commands:', 'Team and CI commands:', 'Research commands:', 'Arguments:'],
  ]);
  expect(stdout).toMatch(/Research commands:\n {2}backtest/);
});

describe('--agent', () => {
  const input = diffOf({ 'cart.py': ['+total = sum(items[1:])'] });
  const ARGS = ['-', '--agent', 'requests', '--json', '--log', 'log.jsonl'];

  /** The one pending request, in the form that the scripted answers read. */
  function pendingOf(run) {
    expect([run.status, run.json.pending.length]).toEqual([4, 1]);
    const [{ request, answer }] = run.json.pending;
    const text = readFileSync(request, 'utf8');
    const write = (content) => writeFileSync(answer, typeof content === 'string' ? content : JSON.stringify(content));
    return { text, write, answer, request: { messages: [{ role: 'user', text }] } };
  }

  test('an agent takes a change to its verdict, and is told what is wrong on the way', async () => {
    const cwd = temporaryFolder();
    const run = () => runCli(ARGS, { cwd, input });

    const find = pendingOf(await run());
    expect(find.text).toContain(find.answer);
    find.write('{"findings": [');
    const broken = await run();
    expect([broken.status, broken.stderr]).toEqual([4, expect.stringMatching(/cannot be used: .*JSON/)]);

    const claims = claimsIn(find.request, [{ quote: 'items[1:]' }]);
    find.write(aReview([{ ...claims[0], line: 9, quote: 'no such line' }]));
    const miscited = await run();
    expect(miscited.stderr).toContain('the quote is not the text of new line 9');
    pendingOf(miscited).write(`Here it is:\n\`\`\`json\n${JSON.stringify(aReview(claims))}\n\`\`\``);

    const triage = pendingOf(await run());
    triage.write(aTriage(triage.request));
    const done = await run();
    expect(done.status).toBe(1);
    expect(done.json).toMatchObject({
      provider: 'agent',
      complete: true,
      findings: [{ location: { line: 1 } }],
      usage: { dollars: null },
    });
    expect((await runCli(['replay', 'log.jsonl'], { cwd })).stdout).toContain('1 verdict reproduced');
  });

  test('a folder inside the checkout does not change what is reviewed', async () => {
    const { dir: cwd, write } = createRepository({ 'a.py': 'a = 1\n' });
    write({ 'a.py': 'a = 2\n' });
    const args = ['--base', 'main', '--agent', '.lazycoder', '--json'];
    const find = pendingOf(await runCli(args, { cwd }));
    expect(find.text).toContain(`The files after the change are in ${cwd}`);
    find.write(aReview());
    expect((await runCli(args, { cwd })).json).toMatchObject({ verdict: 'APPROVE', warnings: [] });
  });

  test('answers that arrive with the change are never trusted', async () => {
    const { dir, write } = createRepository({ 'a.py': 'a = 1\n', 'requests/answers/planted.json': '{}' });
    write({ 'a.py': 'a = 2\n' });
    for (const run of [
      await runCli(['--base', 'main', '--agent', 'requests'], { cwd: dir }),
      await runCli(ARGS, { input: diffOf({ 'requests/answers/planted.json': ['+{}'] }) }),
    ]) {
      expect(run).toMatchObject({ status: 3, stderr: expect.stringContaining('cannot be trusted') });
    }
  });
});

describe('other providers', () => {
  let server;
  afterEach(() => server?.close());

  test.each([
    ['openai', 'the-chosen-key'],
    ['ollama', ''],
    ['vllm', ''],
    ['llama.cpp', ''],
  ])('%s reviews, at an unknown price', async (dialect, apiKey) => {
    server = await startOpenAi({ dialect, answer, apiKey });
    const env = { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: apiKey };
    const run = await reviewBy(runCli, ['--provider', 'openai', '--model', 'gpt-any'], env);
    expectBlockedBy('openai', run, server);
    expect([run.json.model, run.json.usage.dollars]).toEqual(['gpt-any', null]);
  });

  test('an approval from a model that saw part of the prompt is no review', async () => {
    server = await startOpenAi({ dialect: 'ollama', answer: scriptedReviewer(), context: 1024 });
    const run = await reviewBy(runCli, ['--provider', 'openai', '--model', 'coder'], { OPENAI_BASE_URL: server.url });
    expect([run.status, run.stderr]).toEqual([3, expect.stringContaining('OLLAMA_CONTEXT_LENGTH')]);
  });

  test.each([
    ['no provider is chosen', [], 'ANTHROPIC_API_KEY'],
    ['no model is chosen', ['--provider', 'openai'], 'has no default model'],
  ])('nothing goes to OpenAI when %s', async (_, args, message) => {
    server = await startOpenAi({ dialect: 'openai', answer });
    const run = await reviewBy(runCli, args, { ANTHROPIC_API_KEY: '', OPENAI_BASE_URL: server.url });
    expect([run.status, run.stderr, server.requests]).toEqual([3, expect.stringContaining(message), []]);
  });

  test('an agent command reviews, sees no key, and is not asked again for a journaled answer', async () => {
    const journal = path.join(temporaryFolder(), 'journal');
    const args = ['--agent-command', `"${process.execPath}" agent.cjs`, '--journal', journal];
    const agent = `
    if (process.env.ANTHROPIC_API_KEY || process.env.OPENAI_API_KEY) process.exit(1);
    if (require('fs').readFileSync(0, 'utf8').includes('items[1:]')) console.log(${JSON.stringify(JSON.stringify(aReview()))});`;
    const first = await reviewBy(runCli, args, {}, { 'agent.cjs': agent });
    const second = await reviewBy(runCli, args, {}, { 'agent.cjs': 'process.exit(1)' });
    expect([first.stderr, first.status, second.status]).toEqual(['', 0, 0]);
    expect(first.json).toMatchObject({ provider: 'agent-command', verdict: 'APPROVE', usage: { dollars: null } });
  });

  test('a missing agent command gives no verdict', async () => {
    const run = await reviewBy(runCli, ['--agent-command', 'no-such-agent-anywhere'], {});
    expect([run.status, run.stderr]).toEqual([3, expect.stringContaining('was not found or cannot be run')]);
  });
});
