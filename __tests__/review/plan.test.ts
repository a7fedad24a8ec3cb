import fc from 'fast-check';
import { linesOf } from '../../src/domain/change.js';
import { packFiles } from '../../src/review/plan/pack.js';
import { changeOf, manyFiles, settingsWith } from '../support/review-job.js';

const BUDGET = settingsWith().guardrails.limits.unit_tokens;
const pathsOf = (units) => units.map((unit) => unit.files.map((file) => file.path));

test('9 files and 25 KB are one unit', () => {
  expect(packFiles(changeOf(manyFiles(9, 2800)).files, BUDGET)).toHaveLength(1);
});

test('a test goes with its subject, although its folder sorts elsewhere', () => {
  const lines = Array(10).fill('+some code of moderate length');
  const { files } = changeOf({
    'app/cart.py': lines,
    'app/users.py': lines,
    'tests/test_cart.py': lines,
    'tests/test_users.py': lines,
  });
  expect(pathsOf(packFiles(files, 280))).toEqual([
    ['app/cart.py', 'tests/test_cart.py'],
    ['app/users.py', 'tests/test_users.py'],
  ]);
});

test('a huge file spans several units with distinct ids', () => {
  const units = packFiles(changeOf(manyFiles(1, 200_000)).files, BUDGET);
  expect(new Set(units.map(({ id }) => id)).size).toBe(4);
});

test('every line is in exactly one unit, whatever the order of the files', () => {
  const line = fc.tuple(fc.constantFrom('+', '-'), fc.stringMatching(/^[a-z ]{0,60}$/)).map((parts) => parts.join(''));
  const path = fc.stringMatching(/^(src|tests|lib)\/(test_)?[a-c]{1,2}\.py$/);
  const files = fc.dictionary(path, fc.array(line, { minLength: 1, maxLength: 40 }), {
    minKeys: 1,
    noNullPrototype: true,
  });
  const everyLine = (list) =>
    list.flatMap((file) => linesOf(file).map((entry) => JSON.stringify([file.path, entry]))).sort();

  fc.assert(
    fc.property(files, fc.integer({ min: 20, max: 600 }), (given, budget) => {
      const change = changeOf(given);
      const units = packFiles(change.files, budget);
      expect(everyLine(units.flatMap((unit) => unit.files))).toEqual(everyLine(change.files));
      expect(new Set(units.map(({ id }) => id)).size).toBe(units.length);
      for (const paths of pathsOf(units)) expect(new Set(paths).size).toBe(paths.length);
      expect(packFiles(change.files.toReversed(), budget)).toEqual(units);
    }),
    { seed: 17, numRuns: 200 },
  );
});
