/* What only the built CLI can show: that the bundle loads, and how it behaves as a process. */
import { execSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { parse } from 'yaml';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { AWS, AWS_REGION, BEDROCK_KEY, startBedrock } from '../support/bedrock-stand-in.js';
import { INJECTIONS } from '../support/installation.js';
import { startOpenAi } from '../support/openai-stand-in.js';
import { answer, expectBlockedBy, reviewBy } from '../support/provider-runs.js';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.js';
import { diffOf, manyFiles, SQL_INJECTION } from '../support/review-job.js';
import { API_KEY, ROOT, runBuiltCli, sampleDiff, startBuiltCli } from '../support/run-cli.js';
import { aReview, scriptedReviewer } from '../support/scripted-reviewer.js';
import { startVertex, VERTEX_ENV } from '../support/vertex-stand-in.js';

describe('the process', () => {
  const input = diffOf({ 'total.py': ['+total = sum(items[1:])'] });

  test.each([
    [0, null],
    [1, 'R13'],
    [2, 'R4'],
  ])('exits %i when the model fails the rule %s', async (status, rule_id) => {
    const anthropic = await startAnthropic({
      answer: scriptedReviewer({ flag: rule_id ? [{ quote: 'items[1:]', rule_id }] : [] }),
    });
    const run = await runBuiltCli(['-'], { input, anthropic }).finally(() => anthropic.close());
    expect([run.status, run.stderr]).toEqual([status, '']);
  });

  test.each([
    [3, ['missing.diff']],
    [4, ['-', '--agent', 'requests']],
  ])('exits %i for %j', async (status, args) => {
    expect((await runBuiltCli(args, { input })).status).toBe(status);
  });

  test("keeps the verdict's code when its reader has gone", async () => {
    const child = startBuiltCli([sampleDiff('plain'), '--offline']);
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'close')]);
    expect([status, stderr]).toEqual([2, '']);
  });

  test.each([
    ['UTF-8', (diff) => Buffer.from(diff)],
    ['Latin-1', (diff) => Buffer.from(diff, 'latin1')],
    ['UTF-16 LE with a mark', (diff) => Buffer.from(`\uFEFF${diff}`, 'utf16le')],
    ['UTF-16 BE without one', (diff) => Buffer.from(diff, 'utf16le').swap16()],
  ])('reads %s, although the decoders are trimmed', async (_, encode) => {
    const diff = diffOf({ 'a.txt': ['+<<<<<<< café', '+a', '+=======', '+b', '+>>>>>>> main'] });
    const { json } = await runBuiltCli(['-', '--offline', '--json'], { input: encode(diff) });
    expect(json.findings).toMatchObject([{ quote: '<<<<<<< café' }]);
  });

  test('loads the grammar of every language', async () => {
    const files = Object.entries(INJECTIONS).map(([name, source]) => [
      name,
      source
        .trimEnd()
        .split('\n')
        .map((line) => `+${line}`),
    ]);
    const { json } = await runBuiltCli(['-', '--offline', '--json'], { input: diffOf(Object.fromEntries(files)) });
    expect(json.findings.map(({ location }) => location.file)).toEqual(Object.keys(INJECTIONS));
    const grammars = readdirSync(path.join(ROOT, 'dist', 'wasm')).filter((name) => name.startsWith('tree-sitter-'));
    expect(grammars).toHaveLength(files.length);
  });
});

describe('each provider loads from its own chunk, and takes nothing meant for another', () => {
  let server;
  afterEach(() => server?.close());

  const { accessKeyId, secretAccessKey, sessionToken } = AWS;
  const PROFILE = `[default]
aws_access_key_id=${accessKeyId}
aws_secret_access_key=${secretAccessKey}
aws_session_token=${sessionToken}
`;

  test.each([
    ['an API key', { AWS_BEARER_TOKEN_BEDROCK: BEDROCK_KEY }, {}],
    [
      'an access key',
      { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_SESSION_TOKEN: sessionToken },
      {},
    ],
    ['a profile', {}, { '.aws/credentials': PROFILE }],
  ])('Bedrock reviews with %s', async (_, credentials, files) => {
    server = await startBedrock({ answer });
    const env = { AWS_REGION, ANTHROPIC_BEDROCK_BASE_URL: server.url, ...credentials };
    const run = await reviewBy(runBuiltCli, ['--provider', 'bedrock'], env, files);
    expectBlockedBy('bedrock', run, server);
    expect(run.json.usage.dollars).toBeGreaterThan(0);
  });

  test('Vertex reviews with a workload identity', async () => {
    server = await startVertex({ answer });
    const identity = JSON.stringify({
      type: 'external_account',
      audience: 'the-stand-in',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${server.url}/token`,
      credential_source: { file: 'workload-token' },
    });
    const run = await reviewBy(
      runBuiltCli,
      ['--provider', 'vertex'],
      { ...VERTEX_ENV, ANTHROPIC_VERTEX_BASE_URL: `${server.url}/v1`, GOOGLE_APPLICATION_CREDENTIALS: 'identity.json' },
      { 'identity.json': identity, 'workload-token': 'a-workload' },
    );
    expectBlockedBy('vertex', run, server);
    expect(run.json.usage.dollars).toBeGreaterThan(0);
  });

  test('OpenAI reviews', async () => {
    server = await startOpenAi({ dialect: 'openai', answer, apiKey: API_KEY });
    const env = { OPENAI_BASE_URL: server.url, OPENAI_API_KEY: API_KEY };
    expectBlockedBy('openai', await reviewBy(runBuiltCli, ['--provider', 'openai', '--model', 'gpt-any'], env), server);
  });

  test('an agent command reviews', async () => {
    const files = {
      'agent.cjs': `require('fs').readFileSync(0); console.log(${JSON.stringify(JSON.stringify(aReview()))});`,
    };
    const run = await reviewBy(runBuiltCli, ['--agent-command', `"${process.execPath}" agent.cjs`], {}, files);
    expect([run.stderr, run.status, run.json.provider]).toEqual(['', 0, 'agent-command']);
  });
});

test('the demo shows real findings and succeeds with nothing installed and no key', () => {
  const cwd = temporaryFolder();
  for (const entry of ['package.json', 'config', 'dist', 'fixtures/demo.diff']) {
    cpSync(path.join(ROOT, entry), path.join(cwd, entry), { recursive: true });
  }
  const output = execSync('npm run --silent demo', {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, ANTHROPIC_API_KEY: '' },
  });
  expect(output.match(/security:[\w-]+/g)).toEqual([
    'security:workflow-injection',
    'security:sql-injection',
    'security:command-injection',
  ]);
  expect(output).toContain('BLOCK (detectors only)');
});

describe('kill and resume', () => {
  const ARGS = ['change.diff', '--config', 'team.yml', '--journal', 'journal', '--log', 'log.jsonl', '--json'];
  const reviewer = scriptedReviewer({ flag: [{ quote: 'compute(3,' }] });

  /** A find and a triage for each of two units, then the merge. */
  const CALLS = 5;

  function project(log = '') {
    const cwd = temporaryFolder();
    writeFiles(cwd, {
      'change.diff': diffOf(manyFiles(2, 2000)),
      'team.yml': 'limits: { unit-tokens: 1000, parallel-calls: 1 }\n',
      'log.jsonl': log,
    });
    return cwd;
  }

  const logOf = (cwd) => readFileSync(path.join(cwd, 'log.jsonl'), 'utf8');

  async function reviewIn(cwd) {
    const anthropic = await startAnthropic({ answer: reviewer });
    const { status, json } = await runBuiltCli(ARGS, { cwd, anthropic }).finally(() => anthropic.close());
    const { verdict, complete, findings, rule_results } = json;

    return { decision: { status, verdict, complete, findings, rule_results }, calls: anthropic.requests.length };
  }

  /** Sends the signal while the CLI waits for the answer to one call. */
  async function killAt(call, signal, cwd) {
    const anthropic = await startAnthropic({
      answer(request, index) {
        if (index < call) return reviewer(request);
        child.kill(signal);
        return { fault: 'hang' };
      },
    });
    const child = startBuiltCli(ARGS, { cwd, anthropic });
    const [, endedBy] = await once(child, 'close').finally(() => anthropic.close());
    return endedBy;
  }

  let uninterrupted;

  beforeAll(async () => {
    const cwd = project();
    uninterrupted = { ...(await reviewIn(cwd)), log: logOf(cwd) };
  });

  test('an uninterrupted run makes every call', () => {
    expect(uninterrupted).toMatchObject({ calls: CALLS, decision: { status: 1, findings: { length: 2 } } });
  });

  const kills = ['SIGKILL', 'SIGTERM', 'SIGINT'].flatMap((signal) => [0, 3, CALLS - 1].map((after) => [signal, after]));

  test.each(kills)('a run ended by %s after %i answers is resumed from its journal', async (signal, answers) => {
    const cwd = project(uninterrupted.log);
    expect(await killAt(answers, signal, cwd)).toBe(signal);
    expect(logOf(cwd)).toBe(uninterrupted.log);

    const { decision, calls } = await reviewIn(cwd);
    expect(decision).toEqual(uninterrupted.decision);
    expect(calls).toBe(CALLS - answers);
    const records = logOf(cwd).trimEnd().split('\n');
    expect(records.map((line) => JSON.parse(line).verdict)).toEqual([decision.verdict, decision.verdict]);
  });
});

describe('the commit hook', () => {
  const [{ entry }] = parse(readFileSync(path.join(ROOT, '.pre-commit-hooks.yaml'), 'utf8'));

  const CLEAN = { 'users.py': 'def find(name):\n    return None\n' };
  const INJECTED = { 'users.py': `def find(name):\n${SQL_INJECTION}\n` };
  const EDITED = { 'users.py': 'def find(name):\n    return name\n' };

  /** A repository whose hook runs the entry as pre-commit runs a script: from this checkout, in the user's. */
  function hooked(files = undefined) {
    const repository = createRepository(files);
    const hook = '.git/hooks/pre-commit';
    repository.write({ [hook]: `#!/bin/sh\nexec "$HOOK_ROOT"/${entry}\n` });
    chmodSync(path.join(repository.dir, hook), 0o755);

    function commit(...options) {
      const { status, stderr } = spawnSync('git', ['commit', '--message=Change', ...options], {
        cwd: repository.dir,
        env: { ...repository.env, HOOK_ROOT: ROOT },
        encoding: 'utf8',
      });
      return { status, stderr };
    }
    function stage(changes) {
      repository.write(changes);
      repository.git('add', '--all');
    }
    return { ...repository, commit, stage };
  }

  const STOPPED = { status: 1, stderr: expect.stringContaining('users.py:2') };

  test.each([
    ['a later commit', CLEAN],
    ['the first commit', undefined],
  ])('%s is stopped for an injection, and passes without it', (_, files) => {
    const { stage, commit, git } = hooked(files);
    stage(INJECTED);
    expect(commit()).toEqual(STOPPED);
    stage(EDITED);
    expect(commit().status).toBe(0);
    expect(git('show', 'HEAD:users.py')).toBe(EDITED['users.py']);
  });

  test('git commit -a is checked although nothing was staged', () => {
    const { write, commit, git } = hooked(CLEAN);
    write(INJECTED);
    expect(commit('-a')).toEqual(STOPPED);
    write(EDITED);
    expect(commit('-a').status).toBe(0);
    expect(git('status', '--short')).toBe('');
  });

  test.each([
    ['a later', CLEAN],
    ['the first', undefined],
  ])('%s commit may be empty', (_, files) => {
    expect(hooked(files).commit('--allow-empty').status).toBe(0);
  });
});
