import { createRequire } from 'node:module';
import fc from 'fast-check';
import { renderSarif } from '../../src/render/sarif.js';
import { aCheck, aFailureOf, aFile, aRecord } from '../support/records.js';
import { hostileText, recordFullOf } from './hostile-text.js';

const require = createRequire(import.meta.url);
const Ajv = require('ajv');
const validate = new Ajv({ schemaId: 'id', meta: false, format: 'full' })
  .addMetaSchema(require('ajv/lib/refs/json-schema-draft-04.json'))
  .compile(require('@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json'));

/** The one run of a log that is valid against the schema. */
function runOf(record) {
  const log = renderSarif(record);
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

const resultOf = (finding) => runOf(aRecord({ findings: [finding] })).results[0];
const notificationsOf = (run) => run.invocations[0].toolExecutionNotifications.map(({ message }) => message.text);

describe('a result', () => {
  test('has what GitHub requires, and an identity that no line number is part of', () => {
    expect(resultOf({ file: 'a b/ré#1:%.py', end_line: 21, reason: 'Unsafe.', fingerprint: 'abc' })).toEqual({
      ruleId: 'R7',
      level: 'error',
      message: { text: 'Unsafe. How we know: A model confirmed it on a second reading.' },
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: 'a%20b/r%C3%A9%231%3A%25.py' },
            region: { startLine: 19, endLine: 21 },
          },
        },
      ],
      partialFingerprints: { primaryLocationLineHash: 'abc:1' },
    });
  });

  test('on a removed line does not blame the line that now has its number', () => {
    const { locations, message } = resultOf({ side: 'old', quote: 'check()' });
    expect(locations[0].physicalLocation.region).toEqual({ startLine: 1 });
    expect(message.text).toContain('removed code, `check()`, which was at app/users.py:19');
  });

  test('of a failed check points at the settings', () => {
    const { locations, message } = resultOf(aFailureOf('unit'));
    expect(locations[0].physicalLocation.artifactLocation.uri).toBe('.lazycoder.yml');
    expect(message.text).toContain('settings declare the check');
  });

  test('holds neither a link nor a placeholder', () => {
    expect(resultOf({ reason: '\\[a](1) {0}', backed_by: [] }).message.text).toBe('\\\\\\[a\\](1) {{0}}');
  });
});

test('every rule is described, and only a security rule is scored', () => {
  const { rules } = runOf(aRecord()).tool.driver;
  const text = { text: expect.stringMatching(/^.{1,1024}$/) };
  for (const rule of rules) expect(rule).toMatchObject({ shortDescription: text, fullDescription: text, help: text });
  expect(rules.filter((rule) => rule.properties).map(({ id, properties }) => [id, properties])).toEqual([
    ['R7', { tags: ['security'], 'security-severity': '8.0' }],
  ]);
});

describe('a run', () => {
  test('is clean only when everything was reviewed', () => {
    expect(runOf(aRecord({ notes: [{}], dismissed: [{}] }))).toMatchObject({
      results: [],
      invocations: [{ executionSuccessful: true, toolExecutionNotifications: [] }],
    });
  });

  test.each([
    [{ files: [aFile('a.py', 'unreviewed', 'over the cap')] }, '1 file unreviewed: over the cap (a.py)'],
    [{ checks: [aCheck('unit', 'timed_out')] }, 'The check `unit` timed out'],
    [{ files: [aFile('a.lock', 'skipped', 'lockfile')] }, 'Every changed file is skipped: lockfile.'],
    [{ offline: true }, expect.stringContaining('No model read this change')],
  ])('otherwise says why not, and gives no empty list: %j', (fields, why) => {
    const run = runOf(aRecord(fields));
    expect(run.invocations[0].executionSuccessful).toBe(false);
    expect(notificationsOf(run)).toContainEqual(why);
    expect(run).not.toHaveProperty('results');
  });

  test('that is incomplete keeps what it found', () => {
    const run = runOf(aRecord({ findings: [{}], rule_errors: [{ rule_id: 'R4', message: 'Overloaded.' }] }));
    expect(run).toMatchObject({ results: [{ ruleId: 'R7' }], invocations: [{ executionSuccessful: false }] });
  });

  test('keeps the worst 5,000 results, and says what it left out', () => {
    const run = runOf(aRecord({ findings: [...Array(5001).fill({ rule_id: 'R15' }), {}] }));
    expect(run.results).toHaveLength(5000);
    expect(run.results[0].ruleId).toBe('R7');
    expect(notificationsOf(run)).toEqual([expect.stringContaining('2 findings left out')]);
  });

  test('stays valid, relative and inert whatever the text', () => {
    fc.assert(
      fc.property(hostileText, (text) => {
        const run = runOf(recordFullOf(text));
        for (const { locations } of run.results) {
          expect(locations[0].physicalLocation.artifactLocation.uri).toMatch(/^(?!\/)[\w\-.~/%]+$/);
        }
        for (const message of [...run.results.map((result) => result.message.text), ...notificationsOf(run)]) {
          expect(message.replace(/\\[\\[\]]|{{|}}/g, '')).not.toMatch(/[\\[\]{}\p{Cc}]/u);
        }
      }),
      { seed: 5, numRuns: 200 },
    );
  });
});
