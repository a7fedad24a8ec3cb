import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { readToolResults } from '../../src/app/tool-results.js';
import { InputError } from '../../src/domain/errors.js';
import { temporaryFolder, writeFiles } from '../support/repository.js';

const HEAD = 'a'.repeat(40);
const CHECK = { name: 'lint', run: 'make lint', ruleId: 'R15' };

function saved(content) {
  const folder = temporaryFolder();
  writeFiles(folder, { file: Buffer.isBuffer(content) ? content : JSON.stringify(content) });
  return join(folder, 'file');
}

const observe = (sources) =>
  readToolResults({ sarifFiles: [], checks: [CHECK], headSha: HEAD, root: null, paths: ['src/é a.js'], ...sources });

describe('a result file', () => {
  const RESULT = {
    name: 'lint',
    run: 'make lint',
    status: 'failed',
    exit_code: 1,
    detail: 'No.',
    stdout: '',
    stderr: '/repo/src/é a.js:2:1: No.',
  };
  const results = (result = {}, file = {}) => ({
    format_version: 1,
    head_sha: HEAD,
    base_sha: 'b'.repeat(40),
    root: '/repo',
    checks: [{ ...RESULT, ...result }],
    ...file,
  });

  test('gives an entry and diagnostics under the configured rule', async () => {
    expect(await observe({ resultFile: saved(results()) })).toEqual({
      checks: [{ name: 'lint', rule_id: 'R15', status: 'failed', exit_code: 1, detail: 'No.' }],
      diagnostics: [{ tool: 'lint', ruleId: 'R15', path: 'src/é a.js', line: 2, message: 'No.' }],
    });
  });

  test.each([
    ['not given', 'not_run', () => ({})],
    ['missing', 'not_run', () => ({ resultFile: join(temporaryFolder(), 'none') })],
    ['of another command', 'not_run', () => ({ resultFile: saved(results({ run: 'true' })) })],
    ['of another check', 'not_run', () => ({ resultFile: saved(results({ name: 'other' })) })],
    [
      'a pass without its report',
      'not_run',
      () => ({
        resultFile: saved(results({ status: 'passed', exit_code: 0 })),
        checks: [{ ...CHECK, format: 'sarif' }],
      }),
    ],
    ['of another commit', 'other_commit', () => ({ resultFile: saved(results({}, { head_sha: 'c'.repeat(40) })) })],
    ['older than uncommitted edits', 'other_commit', () => ({ resultFile: saved(results()), headSha: null })],
  ])('that is %s counts as %s', async (_, status, sources) => {
    expect(await observe(sources())).toMatchObject({ checks: [{ name: 'lint', status }], diagnostics: [] });
  });

  test.each([
    ['cut short', Buffer.from('{"format_version": 1')],
    ['of a later format', results({}, { format_version: 2 })],
    ['a pass with a failing exit code', results({ status: 'passed' })],
    ['about one check twice', results({}, { checks: [RESULT, RESULT] })],
  ])('that is %s is refused', async (_, content) => {
    await expect(observe({ resultFile: saved(content) })).rejects.toThrow('is not a result of lazycoder checks');
  });

  test('that is too large is refused', async () => {
    const resultFile = saved({});
    truncateSync(resultFile, 65 * 2 ** 20);
    await expect(observe({ resultFile })).rejects.toThrow('larger than 64 MB');
  });

  test('says when it has more diagnostics than are read', async () => {
    const stderr = Array.from({ length: 2001 }, (_, line) => `src/é a.js:${line + 1}:1: No.`).join('\n');
    const { checks, diagnostics } = await observe({ resultFile: saved(results({ stderr })) });
    expect([checks[0].detail, diagnostics.length]).toEqual(['No. Only 2,000 diagnostics were read.', 2000]);
  });
});

describe("a team's SARIF", () => {
  const at = (startLine, rest = {}, artifactLocation = { uri: 'src/%C3%A9%20a.js' }) => ({
    message: { text: 'No.' },
    locations: [{ physicalLocation: { artifactLocation, region: { startLine } } }],
    ...rest,
  });
  const rules = [
    { id: 'style', messageStrings: { default: { text: 'Rename {0}.' } } },
    { id: 'tagged', properties: { tags: ['security'] } },
    { id: 'scored', properties: { 'security-severity': '7.5' } },
  ];
  const log = (results) => ({
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'Scanner', rules } },
        originalUriBaseIds: { SRC: { uri: 'file:///build/src/' } },
        artifacts: [{ location: { uri: 'é a.js', uriBaseId: 'SRC' } }],
        results,
      },
    ],
  });
  const read = async (content) => (await observe({ checks: [], sarifFiles: [saved(content)] })).diagnostics;

  test('gives the results that stand, under R7 or R13', async () => {
    const diagnostics = await read(
      log([
        at(1, { ruleId: 'style', message: { id: 'default', arguments: ['x'] } }),
        at(2, { ruleId: 'tagged' }),
        at(3, { ruleIndex: 2 }, { index: 0 }),
        at(4, { suppressions: [{ kind: 'external', status: 'rejected' }] }),
        at(5, { suppressions: [{ kind: 'inSource' }] }),
        at(6, { kind: 'pass' }),
        at(7, { baselineState: 'absent' }),
        at(8, { locations: [] }),
      ]),
    );
    expect(diagnostics.map(({ tool, ruleId, line, message }) => `${tool} ${ruleId} ${line} ${message}`)).toEqual([
      'Scanner R13 1 Rename x. (style)',
      'Scanner R7 2 No. (tagged)',
      'Scanner R7 3 No. (scored)',
      'Scanner R13 4 No.',
    ]);
  });

  test.each(['utf8', 'utf16le'])('is read as %s with a byte order mark', async (encoding) => {
    expect(await read(Buffer.from(`\uFEFF${JSON.stringify(log([at(1)]))}`, encoding))).toMatchObject([{ line: 1 }]);
  });

  test('is refused when it is missing, something else or too much', async () => {
    await expect(observe({ sarifFiles: [join(temporaryFolder(), 'none')] })).rejects.toThrow(InputError);
    await expect(read([{ filePath: 'a.js' }])).rejects.toThrow('is not SARIF 2.1.0');
    await expect(read(log(Array.from({ length: 2001 }, (_, line) => at(line + 1))))).rejects.toThrow('2,000 lines');
  });
});
