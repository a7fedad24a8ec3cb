import { exitCode, gateFails } from '../../src/domain/gate.js';

test.each([
  // verdict, complete, then whether it fails never, block and request-changes
  ['APPROVE', true, false, false, false],
  ['SKIPPED', true, false, false, false],
  ['REQUEST_CHANGES', true, false, false, true],
  ['REQUEST_CHANGES', false, false, true, true],
  ['BLOCK', true, false, true, true],
  ['BLOCK', false, false, true, true],
])('%s (complete: %s) against each gate', (verdict, complete, ...fails) => {
  expect(['never', 'block', 'request-changes'].map((gate) => gateFails({ verdict, complete }, gate))).toEqual(fails);
});

test.each([
  ['APPROVE', true, undefined, 0],
  ['SKIPPED', true, undefined, 0],
  ['REQUEST_CHANGES', true, undefined, 1],
  ['BLOCK', true, undefined, 2],
  ['BLOCK', true, 'never', 0],
  ['BLOCK', true, 'block', 2],
  ['REQUEST_CHANGES', true, 'block', 0],
  ['REQUEST_CHANGES', false, 'block', 1],
])('%s (complete: %s) with --fail-on %s exits %i', (verdict, complete, failOn, code) => {
  expect(exitCode({ verdict, complete }, failOn)).toBe(code);
});
