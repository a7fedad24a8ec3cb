import { readFileSync } from 'node:fs';
import path from 'node:path';
import { totalUsage } from '../../src/domain/usage.js';
import { aFile, aRecord } from '../support/records.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';
import { runCli, sampleDiff } from '../support/run-cli.js';

describe('lazycoder replay', () => {
  const blocked = aRecord({ findings: [{}] });
  const approved = aRecord();

  function replay(...lines) {
    const cwd = temporaryFolder();
    writeFiles(cwd, {
      log: lines.map((line) => `${typeof line === 'string' ? line : JSON.stringify(line)}\n`).join(''),
    });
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
    const { status, stdout } = await replay(
      approved,
      '{"format_version": 1, "ru',
      { ...blocked, findings: [] },
      blocked,
    );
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
});

const TOKENS = { input_tokens: 1000, output_tokens: 200, cache_read_tokens: 3000, cache_write_tokens: 0 };
const call = (stage, dollars, tokens = TOKENS) => ({ stage, dollars, tokens });

/** Entries are records, or lines as they are. */
function stats(entries, ...flags) {
  const cwd = temporaryFolder();
  const lines = entries.map((entry) => (typeof entry === 'string' ? entry : JSON.stringify(entry)));
  writeFiles(cwd, { 'log.jsonl': `${lines.join('\n')}\n` });
  return runCli(['stats', 'log.jsonl', ...flags], { cwd });
}

const cellsOf = ({ stdout }, name) => new RegExp(`^${name} .*`, 'm').exec(stdout)[0].split(/ {2,}/).slice(1);

describe('lazycoder stats', () => {
  test('counts verdicts, and what became of each rule', async () => {
    const run = await stats([
      aRecord({ notes: [{ rule_id: 'R7' }], dismissed: [{}, {}, { by: 'settings' }] }),
      aRecord({ findings: [{}, { history: 'late' }], gate: { accepted: { who: 'owner', why: 'A hotfix.' } } }),
      aRecord({ abstentions: [{ rule_id: 'R7', missing: 'The callers.' }] }),
      aRecord({ files: [aFile('a.py', 'unreviewed', 'over the cap')] }),
    ]);
    expect(run).toMatchObject({ status: 0, stderr: '' });
    expect(run.stdout).toMatch(/^4 reviews: 1 APPROVE, 2 REQUEST_CHANGES, 1 BLOCK; 1 incomplete, 1 accepted\n/);
    expect(cellsOf(run, 'R7')).toEqual(['2', '0', '1', '1', '2 by triage, 1 by settings']);
    expect(cellsOf(run, 'R13')).toEqual(['0', '0', '0', '0']);
  });

  test('does not count again what a later run on the pull request repeats', async () => {
    const said = { notes: [{ rule_id: 'R7' }], abstentions: [{ rule_id: 'R4', missing: 'The callers.' }] };
    const later = aRecord({
      ...said,
      reused: true,
      findings: [{ history: 'open' }],
      dismissed: [{}, { by: 'maintainer', who: 'keeper' }],
    });
    const { json } = await stats([aRecord({ ...said, findings: [{}, {}], dismissed: [{}] }), later, later], '--json');
    expect(json.rules.R7).toEqual({
      findings: 2,
      still_open: 2,
      notes: 1,
      abstentions: 0,
      dismissed: { detector: 0, triage: 1, settings: 0, maintainer: 1 },
    });
    expect(json.rules.R4.abstentions).toBe(1);
    expect(json.maintainers).toEqual({ keeper: 1 });
  });

  test('sums spending by stage and model, and takes no unknown call for a free one', async () => {
    const log = [
      aRecord({ usage: totalUsage([call('find', 0.1), call('triage', 0.029)]) }),
      aRecord({ usage: totalUsage([call('find', 0.2), call('triage', null, null)]) }),
      aRecord({ model: 'local', usage: totalUsage([call('merge', null)]) }),
    ];
    const run = await stats(log);
    expect(cellsOf(run, 'find')).toEqual(['2', '2,000', '400', '6,000', '0', '75%', '$0.30']);
    expect(cellsOf(run, 'triage').at(-1)).toBe('at least $0.02 (1 call unknown)');
    expect(cellsOf(run, 'total').at(-1)).toBe('at least $0.32 (2 calls unknown)');
    expect(cellsOf(run, 'local').at(-1)).toBe('unknown');
    expect(run.stdout).toContain('1 call reported no usage, so the tokens are a lower bound.');

    const { json } = await stats(log, '--json');
    expect(json.models['claude-opus-5-6']).toMatchObject({ calls: 4, known_dollars: 0.329, unpriced_calls: 1 });
  });

  test('names damaged lines and skips them', async () => {
    const run = await stats([aRecord(), '{"cut', aRecord()], '--json');
    expect(run).toMatchObject({ status: 0, stderr: 'line 2: damaged: not JSON\n' });
    expect(run.json).toMatchObject({ reviews: 2, damaged_lines: 1 });
  });

  test('shows any name as text', async () => {
    const run = await stats([aRecord({ model: '__proto__' }), aRecord({ model: '::error::\u001B[2J' })]);
    expect(cellsOf(run, '__proto__').at(-1)).toBe('$0.08');
    expect(run.stdout).toContain(':\\:error::\\u001b[2J');
  });

  test('says what a log looks like when every line is damaged', async () => {
    const stderr = expect.stringContaining('one record on each line');
    expect(await stats([[aRecord()]])).toMatchObject({ status: 3, stderr });
  });

  test('refuses a log that is empty or missing', async () => {
    expect(await stats([])).toMatchObject({ status: 3, stderr: expect.stringContaining('holds no records') });
    expect(await runCli(['stats', 'absent.jsonl'])).toMatchObject({
      status: 3,
      stderr: expect.stringContaining('Cannot read the log'),
    });
  });
});
