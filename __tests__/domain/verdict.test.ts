import { judge } from '../../src/domain/verdict.js';
import { aFile, aRecord } from '../support/records.js';

const skipped = aFile('yarn.lock', 'skipped', 'lockfile');
const unreviewed = aFile('app/blob.py', 'unreviewed', 'source turned binary');
const error = { rule_id: 'R15', message: 'No answer.' };

test.each([
  ['nothing failed', {}, 'APPROVE', true],
  ['a high rule failed', { findings: [{ rule_id: 'R7' }, { rule_id: 'R13' }] }, 'BLOCK', true],
  ['a medium rule failed', { findings: [{ rule_id: 'R13' }] }, 'REQUEST_CHANGES', true],
  ['a low rule failed', { findings: [{ rule_id: 'R15' }] }, 'REQUEST_CHANGES', true],
  ['a high rule abstained', { abstentions: [{ rule_id: 'R4', missing: 'the caller' }] }, 'REQUEST_CHANGES', true],
  ['a lesser rule abstained', { abstentions: [{ rule_id: 'R13', missing: 'the caller' }] }, 'APPROVE', true],
  ['there are only notes and dismissals', { notes: [{}], dismissed: [{}] }, 'APPROVE', true],
  ['a low rule is unanswered', { rule_errors: [error] }, 'REQUEST_CHANGES', false],
  ['a high rule failed and another is unanswered', { findings: [{}], rule_errors: [error] }, 'BLOCK', false],
  ['a file is unreviewed', { files: [aFile('a.py'), unreviewed] }, 'REQUEST_CHANGES', false],
  ['a file is skipped', { files: [aFile('a.py'), skipped] }, 'APPROVE', true],
  ['every file is skipped', { files: [skipped] }, 'SKIPPED', true],
  ['every file is skipped or unreviewed', { files: [skipped, unreviewed] }, 'REQUEST_CHANGES', false],
  ['detectors alone found nothing', { offline: true }, 'SKIPPED', true],
  ['detectors alone found a high fault', { offline: true, findings: [{}] }, 'BLOCK', true],
])('when %s', (_, parts, verdict, complete) => {
  expect(aRecord(parts)).toMatchObject({ verdict, complete });
});

test('a record that lacks any one outcome does not approve', () => {
  const record = aRecord();
  const verdicts = record.rule_results.map((_, index) =>
    judge({ ...record, rule_results: record.rule_results.toSpliced(index, 1) }),
  );
  expect(verdicts).toEqual(Array(5).fill({ verdict: 'REQUEST_CHANGES', complete: false }));
});
