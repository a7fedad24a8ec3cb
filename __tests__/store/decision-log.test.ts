import { execFile } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import ts from 'typescript';
import { InputError } from '../../src/domain/errors.js';
import { appendRecord, checkLogWritable, readLog } from '../../src/store/decision-log.js';
import { scratchFolder } from '../support/model-requests.js';
import { aRecord } from '../support/records.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const folder = scratchFolder();
const logFile = () => join(folder.path, 'log.jsonl');

const record = aRecord({ findings: [{ reason: 'é😀 '.repeat(30_000) }] });
const LINE = JSON.stringify(record);

async function entriesOf(file) {
  const entries = [];
  for await (const entry of readLog(file)) entries.push(entry);
  return entries;
}

/** Node 20 cannot run TypeScript, so other processes get a compiled copy. */
function compileStore() {
  symlinkSync(join(ROOT, 'node_modules'), join(folder.path, 'node_modules'), 'junction');
  writeFileSync(join(folder.path, 'package.json'), '{"type":"module"}');
  for (const layer of ['domain', 'store']) {
    mkdirSync(join(folder.path, layer));
    for (const name of readdirSync(join(ROOT, 'src', layer))) {
      const code = ts.transpile(readFileSync(join(ROOT, 'src', layer, name), 'utf8'), { target: 'ES2023' });
      writeFileSync(join(folder.path, layer, name.replace(/ts$/, 'js')), code);
    }
  }
}

test('records are appended as lines, in folders made as needed', async () => {
  const file = join(folder.path, 'a', 'b', 'log.jsonl');
  await checkLogWritable(file);
  expect(await entriesOf(file)).toEqual([]);
  await appendRecord(file, record);
  await appendRecord(file, record);
  expect(readFileSync(file, 'utf8')).toBe(`${LINE}\n${LINE}\n`);
});

test('overlapping processes each leave whole records of 2 MB', async () => {
  compileStore();
  writeFileSync(join(folder.path, 'record.json'), JSON.stringify(aRecord({ warnings: ['x'.repeat(2e6)] })));
  const script = `
    import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { appendRecord } from './store/decision-log.js';
    const record = JSON.parse(readFileSync('record.json', 'utf8'));
    writeFileSync('ready-' + process.pid, '');
    while (readdirSync('.').filter((name) => name.startsWith('ready-')).length < 4) await sleep(1);
    for (let i = 0; i < 6; i++) await appendRecord('log.jsonl', { ...record, run_id: process.pid + '-' + i });`;
  writeFileSync(join(folder.path, 'append.js'), script);
  const append = () => promisify(execFile)(process.execPath, ['append.js'], { cwd: folder.path, timeout: 60_000 });
  await Promise.all([append(), append(), append(), append()]);

  const entries = await entriesOf(logFile());
  expect(entries.filter((entry) => entry.damage)).toEqual([]);
  expect(new Set(entries.map((entry) => entry.record.run_id)).size).toBe(24);
});

test("a killed run's partial line does not spoil the next record", async () => {
  writeFileSync(logFile(), LINE.slice(0, 50));
  await appendRecord(logFile(), record);
  expect(await entriesOf(logFile())).toEqual([
    { line: 1, damage: 'not JSON' },
    { line: 2, record },
  ]);
});

test.each([
  ['UTF-8 with a BOM', (text) => `\uFEFF${text}`],
  ['UTF-16LE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['UTF-16BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ['UTF-16 with no BOM', (text) => Buffer.from(text, 'utf16le')],
])('a log saved as %s, with CRLF and blank lines, can be added to and read', async (_, encode) => {
  writeFileSync(logFile(), encode(`${LINE}\r\n \r\n${LINE}`));
  await appendRecord(logFile(), record);
  expect(await entriesOf(logFile())).toEqual([1, 3, 4].map((line) => ({ line, record })));
});

test('a time that another tool wrote again with an offset is no damage', async () => {
  const rewritten = { ...record, started_at: '2026-03-01T17:30:00+05:30', finished_at: '2026-03-01T12:00:09+00:00' };
  writeFileSync(logFile(), JSON.stringify(rewritten));
  expect(await entriesOf(logFile())).toEqual([{ line: 1, record: rewritten }]);
});

test.each([
  [/^contradicts itself: R7 in u1 failed without a finding$/, JSON.stringify({ ...record, findings: [] })],
  [/format_version 2, which needs a newer lazycoder/, '{"format_version":2}'],
  [/^not a review record: verdict/, JSON.stringify({ ...record, verdict: 'FINE' })],
  [/^not a review record/, 'null'],
  [/^longer than the limit of 32,000,000 characters$/, 'x'.repeat(32_000_001)],
])('damage is named as %s, and reading goes on', async (damage, text) => {
  writeFileSync(logFile(), text);
  appendFileSync(logFile(), `\n${LINE}`);
  expect(await entriesOf(logFile())).toEqual([
    { line: 1, damage: expect.stringMatching(damage) },
    { line: 2, record },
  ]);
});

test('a missing log, and a folder in place of one, are input errors', async () => {
  await expect(entriesOf(logFile())).rejects.toThrow(InputError);
  await expect(entriesOf(folder.path)).rejects.toThrow(InputError);
  await expect(checkLogWritable(folder.path)).rejects.toThrow(InputError);
});
