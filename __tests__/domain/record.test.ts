import { buildRecord, recordSchema } from '../../src/domain/build-record.js';
import { aFile, aRecord } from '../support/records.js';

const outcomeOf = (record, id) => record.rule_results.find((result) => result.rule_id === id);

test.each([
  ['a failure without a finding', (record) => (record.findings = []), 'R7 in u1 failed without a finding'],
  ['a finding under a pass', (record) => (outcomeOf(record, 'R7').outcome = 'pass'), 'has a finding but did not fail'],
  ['a softened finding', (record) => (record.findings[0].severity = 'low'), "does not have its rule's severity"],
  [
    'a softened outcome',
    (record) => (outcomeOf(record, 'R4').severity = 'low'),
    "R4 in u1 does not have its rule's severity",
  ],
  ['two outcomes for one rule', (record) => record.rule_results.push(outcomeOf(record, 'R4')), 'appears twice'],
  ['an outcome of no unit', (record) => (outcomeOf(record, 'R4').unit = 'u9'), 'was never planned'],
  [
    'a reviewed file in no unit',
    (record) => record.files.push(aFile('b.py')),
    'b.py is called reviewed but is in no unit',
  ],
  ['a unit that plans nothing', (record) => (record.units[0].rules = []), 'is called reviewed but is in no unit'],
  ['a skip without a reason', (record) => record.files.push(aFile('b.py', 'skipped')), 'is skipped without a reason'],
  ['a finding outside the change', (record) => (record.findings[0].location.file = 'b.py'), 'not in the change'],
  ['a finding with no place', (record) => (record.findings[0].placement = 'none'), 'cites no line that exists'],
  [
    'a vague abstention',
    (record) => (outcomeOf(record, 'R4').outcome = 'insufficient_context'),
    'without naming what is missing',
  ],
  [
    'a pass beside an error',
    (record) => record.rule_errors.push({ rule_id: 'R4', unit: 'u1', message: 'x' }),
    'is answered although',
  ],
  [
    'a pass beside an unresolved candidate',
    (record) => record.unresolved.push({ ...record.findings[0], rule_id: 'R4' }),
    'is answered although',
  ],
])('%s can be neither built nor loaded', (_, spoil, message) => {
  const record = structuredClone(aRecord({ findings: [{}] }));
  spoil(record);
  expect(() => buildRecord(record)).toThrow(message);
  expect(recordSchema.safeParse(record).success).toBe(false);
});

test('a verdict that the caller states is ignored', () => {
  expect(buildRecord({ ...aRecord({ findings: [{}] }), verdict: 'APPROVE' }).verdict).toBe('BLOCK');
});
