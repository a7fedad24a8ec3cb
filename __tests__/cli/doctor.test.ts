import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { examples, read } from '../support/manual.js';
import { DIALECTS } from '../support/openai-dialects.js';
import { startOpenAi } from '../support/openai-stand-in.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
import { API_KEY, ROOT, runCli } from '../support/run-cli.js';

const WORKFLOW = '.github/workflows/lazycoder.yml';
const READY = { tool: 'report_ready', input: { ready: true } };
const hosted = (text) => text.replaceAll('OWNER/', 'acme/');
const starter = hosted(readFileSync(path.join(ROOT, 'config', 'starter', 'workflow.yml'), 'utf8'));

const cwd = temporaryFolder();
execFileSync('git', ['init', '--quiet', cwd]);

let server;
afterEach(() => server?.close());

/** With nothing on PATH there is no sandbox, wherever the tests run. Git is started with this process's PATH. */
function doctor(args, { files = {}, env = {}, ...options } = {}) {
  writeFiles(cwd, { [WORKFLOW]: starter, '.lazycoder.yml': '', ...files });
  return runCli(['doctor', ...args], { cwd, env: { PATH: '', ...env }, ...options });
}

const resultsIn = ({ json }, wanted) =>
  json.results.filter(({ check }) => check === wanted).map(({ status, message }) => `${status} ${message}`);

test('a sound setup passes, after two turns that hold nothing of the repository', async () => {
  server = await startAnthropic({ apiKey: API_KEY, answer: () => READY });
  const run = await doctor(['--json'], { anthropic: server });
  expect([run.status, run.stderr, run.json.ok]).toEqual([0, '', true]);
  expect(run.json.results.map(({ check, status }) => `${check} ${status}`)).toEqual([
    'settings ok',
    'workflow ok',
    'git ok',
    'sandbox skipped',
    'provider ok',
  ]);
  expect(server.requests.map(({ body }) => [body.messages.length, body.max_tokens])).toEqual([
    [1, 32_000],
    [3, 32_000],
  ]);
  expect(server.requests[1].bytes).toBeLessThan(2000);
});

describe('the provider', () => {
  test.each([
    [{ status: 401, message: `Bad key ${API_KEY}` }, /does not accept the API key; replace it/],
    [{ status: 400, message: `Odd ${API_KEY} \u001B[2J` }, /rejected the request \(Odd \[REDACTED\]/],
    [{ status: 400, message: 'Requires data retention' }, /set model to claude-opus-5-5/],
    [{ status: 429, headers: { 'retry-after': '45' } }, /run again in 45 seconds/],
    [{ text: 'Ready!' }, /report_ready was not called\. Set model to one that can call tools/],
    [{ ...READY, input: {} }, /takes ready as true or false/],
  ])('that answers %j is an error, with no secret', async (script, message) => {
    server = await startAnthropic({ answer: () => script });
    const { status, stdout, stderr } = await doctor([], { anthropic: server });
    expect([status, stderr]).toEqual([3, '']);
    expect(stdout.replace(/\s+/g, ' ')).toMatch(new RegExp(`error provider .*${message.source}.* 1 error would stop`));
    expect([stdout.includes(API_KEY), stdout.includes('\u001B')]).toEqual([false, false]);
  });

  test('that fails only on the second turn is an error', async () => {
    server = await startAnthropic({ answer: (_, index) => (index === 0 ? READY : { status: 400, message: 'Odd' }) });
    expect((await doctor([], { anthropic: server })).status).toBe(3);
  });

  test.each(Object.keys(DIALECTS))('%s passes', async (dialect) => {
    server = await startOpenAi({ dialect, answer: () => READY });
    const env = { OPENAI_BASE_URL: server.url };
    const run = await doctor(['--json', '--provider', 'openai', '--model', 'gpt-new'], { env });
    const weaker = dialect === 'ollama' || dialect.includes('gateway');
    expect([run.status, ...resultsIn(run, 'provider')]).toEqual([
      0,
      'ok gpt-new (openai) called a tool in 2 turns, at an unknown price.',
      ...(weaker ? [expect.stringMatching(/^warning gpt-new .*reasoning/)] : []),
    ]);
  });

  test('can be an agent command', async () => {
    const files = { 'agent.js': 'console.log(JSON.stringify({ ready: true }))' };
    const env = { PATH: process.env.PATH };
    const run = await doctor(['--json', '--agent-command', `"${process.execPath}" agent.js`], { files, env });
    expect(resultsIn(run, 'provider')).toEqual([expect.stringMatching(/^ok agent \(agent-command\)/)]);
  });

  test.each([
    [[], 3, /^error ANTHROPIC_API_KEY is not set/],
    [['--provider', 'openai'], 3, /^error OPENAI_API_KEY is not set/],
    [['--provider', 'bedrock'], 3, /^error AWS_REGION is not set/],
    [['--offline'], 0, /^skipped/],
    [['--mode', 'off'], 0, /^skipped/],
  ])('is not asked with %j and no credentials', async (args, status, result) => {
    const run = await doctor(['--json', ...args]);
    expect([run.status, ...resultsIn(run, 'provider')]).toEqual([status, expect.stringMatching(result)]);
  });
});

test('wrong settings are an error that hides no other', async () => {
  const files = { '.lazycoder.yml': `mode: ${API_KEY}`, [WORKFLOW]: starter.replace('write', 'read') };
  const run = await doctor(['--json'], { files, env: { OPENAI_API_KEY: API_KEY } });
  expect([run.status, run.json.ok]).toEqual([3, false]);
  expect(run.json.results.map(({ status }) => status)).toEqual(['error', 'error', 'ok', 'skipped', 'skipped']);
  expect(resultsIn(run, 'settings')[0]).toContain('.lazycoder.yml:1');
  expect(run.stdout).not.toContain(API_KEY);
});

test('a missing sandbox is an error once checks are configured', async () => {
  const files = { '.lazycoder.yml': 'checks:\n  - name: tests\n    run: npm test\n' };
  const run = await doctor(['--json', '--offline'], { files });
  expect([run.status, ...resultsIn(run, 'sandbox')]).toEqual([3, expect.stringMatching(/^error Checks .*bubblewrap/)]);
});

test('outside a checkout a diff can still be reviewed', async () => {
  const run = await doctor(['--json', '--offline'], { cwd: temporaryFolder() });
  expect([run.status, ...resultsIn(run, 'git')]).toEqual([0, expect.stringMatching(/^warning .*run this in a clone/)]);
});

test('a checkout that git cannot read is an error', async () => {
  const broken = temporaryFolder();
  writeFiles(broken, { '.git': 'gitdir: nowhere' });
  const run = await doctor(['--json', '--offline'], { cwd: broken });
  expect([run.status, ...resultsIn(run, 'git')]).toEqual([3, expect.stringMatching(/^error /)]);
});

describe('the workflow', () => {
  const KEY = 'anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}';
  const TRIGGER = /^on:\n.*\n.*\n/m;
  const CANCEL = /cancel-in-progress: .*/;
  const PERMISSIONS = /^permissions:\n( .*\n)+/m;
  const input = (line) => [KEY, `${KEY}\n          ${line}`];
  const remarksOn = async (text) =>
    resultsIn(await doctor(['--json', '--offline'], { files: { [WORKFLOW]: text } }), 'workflow');
  // The first release's workflow, with the line that the manual tells its users to put in.
  const plain = `name: lazycoder
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review, edited, labeled, unlabeled]
permissions:
  contents: read
  pull-requests: write
concurrency:
  group: lazycoder-\${{ github.event.pull_request.number }}
  ${/cancel-in-progress: \$.*/.exec(read('docs/guides/setup.md'))[0]}
jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: acme/lazycoder@v1
        with:
          ${KEY}
`;
  const edited = (edits) => edits.reduce((text, [from, to]) => text.replace(from, () => to), plain);

  test.each(examples.filter(({ text }) => text.includes('/lazycoder@')))('of $name is sound', async ({ text }) => {
    const remarks = await remarksOn(hosted(text));
    expect(remarks.filter((remark) => !remark.includes('asks another model'))).toEqual(
      remarks.filter((remark) => remark.startsWith('ok ')),
    );
  });

  test('that init wrote in the first release is told what to set, and is sound after that', async () => {
    const released = edited([[CANCEL, 'cancel-in-progress: true']]);
    const remarks = await remarksOn(released);
    expect(remarks).toEqual([expect.stringMatching(/^warning .*edited, labeled, unlabeled cancels the review/)]);
    const [advised] = /\$\{\{.*\}\}/.exec(remarks[0]);
    expect(released.replace('true', () => advised)).toBe(plain);
  });

  test.each([
    [[['acme/', 'OWNER/']], /^error .*OWNER is a placeholder/],
    [[[TRIGGER, 'on: push\n']], /^error .*Add pull_request/],
    [[[TRIGGER, 'on: [pull_request]\n']], /^warning .*\[opened, synchronize, reopened, ready_for_review\]/],
    [[['synchronize, ', '']], /^warning .*does not run on synchronize/],
    [[['on:\n', 'on:\n  pull_request_review_thread:\n']], /^error .*GitHub refuses the file/],
    [[[PERMISSIONS, '']], /^warning .*names no permissions/],
    [[[PERMISSIONS, 'permissions: read-all\n']], /^error .*Add "pull-requests: write" under/],
    [[['    runs-on', '    permissions: {}\n    runs-on']], /^error .*"contents: read" and "pull-requests: write"/],
    [[input('commands: true'), ['on:\n', 'on:\n  issue_comment:\n']], /^error .*"statuses: write"/],
    [[input('commands: true'), [PERMISSIONS, 'permissions: write-all\n']], /^warning .*Add issue_comment/],
    [[[/^concurrency:\n( .*\n)+/m, '']], /^warning .*can overlap/],
    [[[/group: .*/, 'group: review']], /^warning .*share one concurrency group/],
    [[[CANCEL, "cancel-in-progress: ${{ github.event_name == 'pull_request' }}"]], /^warning .*cancels the review/],
    [
      [
        [
          '    runs-on',
          '    concurrency:\n      group: x-${{ github.ref }}\n      cancel-in-progress: true\n    runs-on',
        ],
      ],
      /^warning .*cancels the review/,
    ],
    [[[KEY, 'mode: self']], /^error .*gives no key/],
    [[input('openai-api-key: x'), input('provider: anthropic')], /^error .*both/],
    [[input('fail-on: blok')], /^error .*"blok" is not valid for the input fail-on/],
    [[input('model: claude-sonnet-5-6')], /^warning .*add --model claude-sonnet-5-6/],
    [[[KEY, 'provider: ${{ vars.PROVIDER }}']], /^warning .*state-secret/],
    [[['jobs:', 'jobs: [']], /^error \.github\/workflows\/lazycoder\.yml:\d+: /],
    [[['jobs:', 'job:']], /^error .*not a valid workflow \(jobs/],
    [[['acme/lazycoder', 'acme/other']], /^warning No workflow .* run lazycoder init/],
    [[['acme/lazycoder@v1', './tools/review']], /^ok /],
    [
      [
        [CANCEL, 'cancel-in-progress: true'],
        [', edited, labeled, unlabeled', ''],
      ],
      /^ok /,
    ],
    [[input('comment: false'), ['write', 'read']], /^ok /],
    [[input('github-token: ${{ secrets.APP_TOKEN }}'), [PERMISSIONS, '']], /^ok /],
    [[input('fail-on: ${{ vars.GATE }}')], /^ok /],
    [
      [
        [TRIGGER, 'on: workflow_call\n'],
        [PERMISSIONS, ''],
      ],
      /^ok /,
    ],
  ])('with edit %# draws one remark', async (edits, remark) => {
    expect(await remarksOn(edited(edits))).toEqual([expect.stringMatching(remark)]);
  });
});
