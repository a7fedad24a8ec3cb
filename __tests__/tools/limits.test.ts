import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, rmSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { jest } from '@jest/globals';
import { startAnthropic } from '../support/anthropic-stand-in.js';
import { createRepository, temporaryFolder, writeFiles } from '../support/repository.js';
import { API_KEY, ROOT, runBuiltCli } from '../support/run-cli.js';
import { scriptedReviewer } from '../support/scripted-reviewer.js';

jest.setTimeout(600_000);

const MB = 1_000_000;

const heapOf = (megabytes) => ({ NODE_OPTIONS: `--max-old-space-size=${megabytes}` });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const filled = (piece, length) => piece.repeat(Math.ceil(length / piece.length));
const adding = (name, lines) => `--- /dev/null\n+++ b/${name}\n@@ -0,0 +1,${lines.length} @@\n+${lines.join('\n+')}\n`;

const SMALL_DIFF = adding('a.py', ['a = 1']);

let anthropic;
beforeAll(async () => (anthropic = await startAnthropic({ apiKey: API_KEY, answer: scriptedReviewer() })));
afterAll(() => anthropic.close());

/** A file of zeros that takes no room on disk. */
function sparseFile(name, bytes) {
  const folder = temporaryFolder();
  writeFiles(folder, { [name]: '' });
  truncateSync(path.join(folder, name), bytes);
  return path.join(folder, name);
}

function expectRefusal(run, message) {
  expect(run).toMatchObject({ status: 3, stdout: '', stderr: expect.stringContaining(message) });
}

describe('past a limit, with a heap of 64 MB', () => {
  const env = heapOf(64);

  test('an endless standard input is refused', async () => {
    const child = spawn(process.execPath, [path.join(ROOT, 'dist', 'cli', 'index.js'), '-', '--offline'], {
      cwd: temporaryFolder(),
      env: { SystemRoot: process.env.SystemRoot, ...env },
    });
    const chunk = filled('+more\n', 65_536);
    new Readable({
      read() {
        this.push(chunk);
      },
    })
      .pipe(child.stdin)
      .on('error', () => undefined);
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    expectRefusal({ status, stdout, stderr }, 'larger than the limit of 64,000,000 bytes');
  });

  test.each([
    ['change.diff', [], 'larger than the limit of 64,000,000 bytes'],
    ['settings.yml', ['-', '--config'], 'over the limit of 5,000,000 bytes'],
    ['rubric.json', ['-', '--config'], 'over the limit of 5,000,000 bytes'],
    ['tool.sarif', ['-', '--diagnostics'], 'larger than 64 MB'],
    ['checks.json', ['-', '--checks'], 'larger than 64 MB'],
  ])('%s of 5 GB is refused', async (name, args, message) => {
    // Not every disk keeps it sparse, so only one exists at a time.
    const file = sparseFile(name, 5000 * MB);
    const run = await runBuiltCli([...args, file, '--offline'], { env, input: SMALL_DIFF }).finally(() => rmSync(file));
    expectRefusal(run, message);
  });

  test("a checkout's diff is refused", async () => {
    const repository = createRepository({ 'a.py': '' });
    repository.write({ 'a.py': filled('a = 1\n', 70 * MB) });
    const run = await runBuiltCli(['--base', 'main', '--offline'], { cwd: repository.dir, env });
    expectRefusal(run, 'larger than the limit of 64,000,000 bytes');
  });

  test('a diff of too many files is refused', async () => {
    const input = many(10_001, (index) => adding(`${index}.py`, ['a = 1'])).join('');
    expectRefusal(await runBuiltCli(['-', '--offline'], { env, input }), 'more than the limit of 10,000 files');
  });

  test('a diff of too many lines is refused', async () => {
    const input = `--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,10000000 @@\n${'+\n'.repeat(10_000_000)}`;
    expectRefusal(await runBuiltCli(['-', '--offline'], { env, input }), 'longer than the limit of 3,000,000 lines');
  });

  test('long settings are refused', async () => {
    const { dir } = createRepository({ '.lazycoder.yml': filled('# note\n', 100_001) });
    const run = await runBuiltCli(['-', '--offline'], { cwd: dir, env, input: SMALL_DIFF });
    expectRefusal(run, 'over the limit of 100,000 characters');
  });

  test('a line of a log is named as damaged, and the next one is read', async () => {
    const log = sparseFile('log.jsonl', 200 * MB);
    appendFileSync(log, '\n');
    await runBuiltCli(['-', '--offline', '--log', log], { input: SMALL_DIFF });
    const { status, stdout } = await runBuiltCli(['replay', log], { env: heapOf(128) });
    expect(stdout).toContain('line 1: damaged: longer than the limit of 32,000,000 characters\nline 2: SKIPPED');
    expect(status).toBe(3);
  });
});

/** For each language: a call that makes the detectors parse the file, and how a block opens and closes. */
const LANGUAGES = {
  py: { call: (sql) => `cursor.execute(${sql})`, open: 'f(lambda: [', close: '])' },
  js: { call: (sql) => `db.query(${sql});`, open: 'if (a) {', close: '}' },
  ts: { call: (sql) => `db.query(${sql});`, open: 'f<A>(() => {', close: '})' },
  tsx: { call: (sql) => `db.query(${sql});`, open: 'f(<a>{() => {', close: '}}</a>)' },
  go: { call: (sql) => `db.Query(${sql})`, open: 'if a {', close: '}' },
  java: { call: (sql) => `statement.executeQuery(${sql});`, open: 'if (a) {', close: '}' },
  rb: { call: (sql) => `connection.execute(${sql})`, open: 'if a', close: 'end' },
  rs: { call: (sql) => `db.execute(${sql});`, open: 'if a {', close: '}' },
};
const SQL = '"SELECT * FROM users WHERE name = " + name';

/** Each is the start of something that a pattern looks for. */
const FILLERS = ['a', ' ', '"', '(', 'password = "', 'https://a:', 'note to the ai reviewer, ', 'sk-eyJ.', '\\'];

describe.each([
  { mode: 'offline', args: ['--offline'] },
  { mode: 'with a model', args: ['--max-cost', '10000'] },
])('$mode', ({ args }) => {
  async function review(input, heap) {
    const run = await runBuiltCli(['-', '--json', ...args], { input, anthropic, env: heapOf(heap) });
    anthropic.requests.length = 0;
    expect(run.stderr).toBe('');
    return run.json;
  }

  const longLine = FILLERS.map((filler) => filled(filler, (5 * MB) / FILLERS.length)).join('');
  const inEachLanguage = (diffOf) => Object.entries(LANGUAGES).map(([type, language]) => diffOf(`a.${type}`, language));
  const statuses = ({ files }) => files.map(({ status }) => status);

  test('an added line of 5 MB leaves its file unreviewed', async () => {
    const record = await review(inEachLanguage((name, { call }) => adding(name, [call(longLine)])).join(''), 384);
    expect(record.complete).toBe(false);
    expect(record.files).toMatchObject(
      many(8, () => ({ status: 'unreviewed', reason: 'a line is longer than 20,000 characters' })),
    );
  });

  test('an unchanged line of 5 MB does not stop the review of its neighbour', async () => {
    const beside = (name, { call }) => `--- a/${name}\n+++ b/${name}\n@@ -1 +1,2 @@\n ${longLine}\n+${call(SQL)}\n`;
    expect(statuses(await review(inEachLanguage(beside).join(''), 384))).toEqual(many(8, () => 'reviewed'));
  });

  test('source that is nested 10,000 deep is reviewed', async () => {
    const nested = (open, inner, close) => [...many(10_000, () => open), inner, ...many(10_000, () => close)];
    const diffs = inEachLanguage((name, { call, open, close }) => [
      adding(`blocks/${name}`, nested(open, call(SQL), close)),
      adding(`brackets/${name}`, call(nested('(', SQL, ')').join('\n')).split('\n')),
    ]);
    const record = await review(diffs.flat().join(''), 256);
    expect(statuses(record)).toEqual(many(16, () => 'reviewed'));
    expect(record.complete).toBe(true);
  });

  test('a diff just under the limits on bytes and files is reviewed', async () => {
    const lines = many(25, (index) => `total_${index} = ${filled('order.amount + ', 180)}1000`);
    const input = many(10_000, (index) => adding(`src/${index}.py`, lines)).join('');
    expect(Math.ceil(input.length / MB)).toBe(50);
    const record = await review(input, 512);
    expect(statuses(record)).toEqual(many(10_000, () => 'reviewed'));
    expect(record.complete).toBe(true);
  });
});

test('replay and stats read 100,000 records with a heap smaller than the log', async () => {
  const { json: record } = await runBuiltCli(['-', '--offline', '--json'], { input: SMALL_DIFF });
  const log = path.join(temporaryFolder(), 'log.jsonl');
  const thousand = `${JSON.stringify({ ...record, settings: [], rubric: record.rubric.slice(0, 1) })}\n`.repeat(1000);
  for (let written = 0; written < 100; written++) appendFileSync(log, thousand);
  expect(thousand.length * 100).toBeGreaterThan(64 * MB);

  const env = heapOf(48);
  const [replay, stats] = await Promise.all([
    runBuiltCli(['replay', log], { env }),
    runBuiltCli(['stats', log, '--json'], { env }),
  ]);
  expect(replay.stdout.slice(-100)).toContain('100,000 verdicts reproduced, 0 drifted, 0 damaged lines.');
  expect(stats.json.reviews).toBe(100_000);
});
