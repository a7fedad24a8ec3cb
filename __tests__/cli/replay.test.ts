import { readFileSync } from 'node:fs';
import path from 'node:path';
import { aRecord } from '../support/records.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
import { runCli, sampleDiff } from '../support/run-cli.js';

const blocked = aRecord({ findings: [{}] });
const approved = aRecord();

function replay(...lines) {
  const cwd = temporaryFolder();
  writeFiles(cwd, { log: lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join('') });
  return runCli(['replay', 'log'], { cwd });
}

test('overlapping runs each append one record, and the log replays', async () => {
  const cwd = temporaryFolder();
  await Promise.all(
    [1, 2, 3, 4].map(() => runCli([sampleDiff('plain'), '--offline', '--log', 'logs/all.jsonl'], { cwd })),
  );
  expect(readFileSync(path.join(cwd, 'logs/all.jsonl'), 'utf8').split('\n')).toHaveLength(5);
  const run = await runCli(['replay', 'logs/all.jsonl'], { cwd });
  expect([run.status, run.stdout]).toEqual([
    0,
    expect.stringContaining('4 verdicts reproduced, 0 drifted, 0 damaged lines.'),
  ]);
});

test.each([
  ['an edited verdict', { ...blocked, verdict: 'APPROVE' }, 'the log says APPROVE, but its outcomes give BLOCK'],
  [
    'a removed outcome',
    { ...approved, rule_results: approved.rule_results.slice(1) },
    'give REQUEST_CHANGES (incomplete)',
  ],
])('%s is drift', async (_, record, message) => {
  expect(await replay(approved, record)).toMatchObject({ status: 1, stdout: expect.stringContaining(message) });
});

test('a damaged line is named, and the rest is replayed', async () => {
  const { status, stdout } = await replay(approved, '{"format_version": 1, "ru', { ...blocked, findings: [] }, blocked);
  expect(status).toBe(3);
  expect(stdout.split('\n')).toEqual([
    'line 1: APPROVE',
    'line 2: damaged: not JSON',
    'line 3: damaged: contradicts itself: R7 in u1 failed without a finding',
    'line 4: BLOCK',
    '2 verdicts reproduced, 0 drifted, 2 damaged lines.',
    '',
  ]);
});

test('an empty or missing log is no success', async () => {
  expect(await replay()).toMatchObject({ status: 3, stderr: expect.stringContaining('holds no records') });
  expect(await runCli(['replay', 'nowhere'])).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('Cannot read the log'),
  });
});
