import { exitCode } from '../../src/domain/gate.js';
import { aFile, aRecord } from '../support/records.js';

const RESULTS = {
  APPROVE: {},
  SKIPPED: { files: [aFile('yarn.lock', 'skipped', 'lockfile')] },
  REQUEST_CHANGES: { findings: [{ rule_id: 'R13' }] },
  incomplete: { rule_errors: [{ rule_id: 'R15', message: 'No answer.' }] },
  BLOCK: { findings: [{ rule_id: 'R7' }] },
};

test.each([
  // The exit code with no gate, then with never, block, request-changes and auto.
  ['APPROVE', 0, 0, 0, 0, 0],
  ['SKIPPED', 0, 0, 0, 0, 0],
  ['REQUEST_CHANGES', 1, 0, 0, 1, 0],
  ['incomplete', 1, 0, 1, 1, 0],
  ['BLOCK', 2, 0, 2, 2, 0],
])('%s against each gate', (result, ...codes) => {
  const records = [null, 'never', 'block', 'request-changes', 'auto'].map((fail_on) =>
    aRecord({ ...RESULTS[result], gate: { fail_on } }),
  );
  expect(records.map(exitCode)).toEqual(codes);
  expect(records.map(({ gate }) => gate.fails)).toEqual([false, ...codes.slice(1).map(Boolean)]);
});

test('auto gates as block a review that was asked for or separate', () => {
  const asked = (result) => aRecord({ ...RESULTS[result], gate: { fail_on: 'auto', requested_by: 'maintainer' } });
  expect([asked('BLOCK'), asked('REQUEST_CHANGES')].map(exitCode)).toEqual([2, 0]);

  const record = aRecord({ ...RESULTS.BLOCK, gate: { fail_on: 'auto' } });
  expect(exitCode({ ...record, units: [{ ...record.units[0], mode: 'separate' }] })).toBe(2);
});

test('acceptance opens the gate and leaves the verdict', () => {
  const accepted = { who: 'maintainer', why: 'Hotfix.' };
  expect(aRecord({ ...RESULTS.BLOCK, gate: { fail_on: 'block', accepted } })).toMatchObject({
    verdict: 'BLOCK',
    gate: { fails: false },
  });
});
