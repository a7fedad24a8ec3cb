import path from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { sha256 } from '../../src/domain/hash.js';
import { findingId } from '../../src/render/markdown/inline.js';
import { API_KEY, openReview } from '../support/github-review.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';

const SETTINGS = (run) => ({ '.lazycoder.yml': `checks: [{ name: lint, run: ${run} }]\n` });
const GATED = { commands: 'true', 'fail-on': 'request-changes', 'max-inline': '0' };
const LINES = Array.from({ length: 300 }, (_, index) => index + 1);
const LONG = { 'a.py': LINES.map((line) => `value_${line} = 1\n`).join('') };

/** A workspace that holds `files`, as a job has after it downloaded them. */
function holding(files) {
  const workspace = temporaryFolder();
  writeFiles(workspace, files);
  return { workspace };
}

function results(head, stdout = '') {
  const ending = stdout ? { status: 'failed', exit_code: 1 } : { status: 'passed', exit_code: 0 };
  const checks = [{ name: 'lint', run: 'lint', ...ending, detail: '', stdout, stderr: '' }];
  const file = { format_version: 1, head_sha: head, base_sha: head, root: '/project', checks };
  return holding({ 'checks.json': JSON.stringify(file) });
}

function sarif(name, messages) {
  const results = messages.map((text, index) => ({
    message: { text },
    locations: [{ physicalLocation: { artifactLocation: { uri: 'a.py' }, region: { startLine: index + 1 } } }],
  }));
  return JSON.stringify({ version: '2.1.0', runs: [{ tool: { driver: { name } }, results }] });
}

const openChecked = (options) =>
  openReview({ before: SETTINGS('lint'), inputs: { ...GATED, checks: 'checks.json' }, ...options });
const NOT_RUN = { status: 1, record: { complete: false, checks: [{ status: 'not_run' }] } };

test('a result holds for later runs on its commit, and for no other commit or command', async () => {
  const { run, say, push, head, github, repository } = await openChecked();
  const passed = { status: 0, record: { verdict: 'APPROVE', checks: [{ status: 'passed' }] } };
  expect(await run()).toMatchObject(NOT_RUN);
  expect(await run(results(head))).toMatchObject(passed);
  expect(await say('maintainer', '/lazycoder review', { inputs: { checks: '' } })).toMatchObject(passed);
  expect(await run()).toMatchObject(passed);

  const next = push({});
  expect(await run()).toMatchObject(NOT_RUN);
  await run(results(next));
  repository.git('checkout', '--quiet', 'main');
  github.pull.base = repository.commit(SETTINGS('stricter-lint'));
  expect(await run()).toMatchObject(NOT_RUN);
});

test('a failure outlasts a command with no result file, at no cost, until a new result clears it', async () => {
  const { run, say, head } = await openChecked({ after: { 'a.py': 'a = WRONG\nb = 1\n' } });
  const { record } = await run(results(head, 'a.py:2:1: b is unused\n'));
  expect(await say('maintainer', `/lazycoder dismiss ${findingId(record.findings[0])} Fine.`)).toMatchObject({
    status: 1,
    record: { complete: true, findings: [{ tool: 'lint', location: { line: 2 } }], fixed: [], usage: { calls: 0 } },
  });
  expect((await run(results(head))).record.verdict).toBe('APPROVE');
});

test('a command takes in the result that another run stored while it worked', async () => {
  const { run, say, head, github } = await openChecked();
  github.disturb(/as diff$/, { before: () => run(results(head)) });
  expect((await say('maintainer', '/lazycoder review')).record.checks).toMatchObject([{ status: 'passed' }]);
});

test('a failure too large to remember counts as not run', async () => {
  const { run, head } = await openChecked({ after: LONG });
  await run(results(head, LINES.map((line) => `a.py:${line}:1: ${sha256(String(line))}\n`).join('')));
  expect(await run()).toMatchObject({ ...NOT_RUN, record: { ...NOT_RUN.record, fixed: [] } });
});

test('SARIF files give findings that a command keeps, masked, and a missing file is otherwise an error', async () => {
  const files = holding({ 'a.sarif': sarif('one', [`It leaks ${API_KEY}.`]), 'b.sarif': sarif('two', []) });
  const diagnostics = `a.sarif\r\n\n  ${path.join(files.workspace, 'b.sarif')}\n`;
  const { run, say, sticky } = await openReview({ inputs: GATED });
  expect((await run({ inputs: { diagnostics } })).errors).toEqual([expect.stringContaining('a.sarif does not exist')]);

  const found = { status: 1, record: { complete: true, findings: [{ tool: 'one', location: { line: 1 } }] } };
  expect(await run({ ...files, inputs: { diagnostics } })).toMatchObject(found);
  expect(await say('maintainer', '/lazycoder review')).toMatchObject(found);

  const state = inflateRawSync(Buffer.from(/(\S+) -->$/.exec(sticky().body)[1], 'base64')).toString();
  expect(JSON.parse(state).observed.sarif).toHaveLength(1);
  expect(state).not.toContain(API_KEY);
});

test('SARIF too large to remember must be given again', async () => {
  const { run } = await openReview({ after: LONG });
  const files = holding({ 'a.sarif': sarif('one', LINES.map(String).map(sha256)) });
  await run({ ...files, inputs: { diagnostics: 'a.sarif' } });
  expect((await run()).errors).toEqual([expect.stringContaining('too many results to remember')]);
});
