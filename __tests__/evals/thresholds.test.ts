import { thresholdEdges } from '../../src/evals/corpus/prove.js';
import { evalsConfig } from '../../src/evals/evals-config.js';
import { rate } from '../../src/evals/statistics.js';
import { cull, readiness } from '../../src/evals/thresholds.js';

const config = evalsConfig();
const of100 = (count) => rate(count, 100);

test.each([
  ['low', 0, 25, 0, 'keep'],
  ['low', 0, 26, 0, 'delete'],
  ['low', 1, 26, 0, 'keep'],
  ['high', 0, 26, 0, 'delete'],
  ['high', 1, 26, 0, 'demote'],
  ['high', 0, 10, 0, 'keep'],
  ['high', 0, 11, 0, 'demote'],
  ['medium', 0, 0, 50, 'keep'],
  ['medium', 0, 0, 51, 'needs_context'],
  ['medium', 0, 1, 51, 'keep'],
])('a %s rule with %i hits, noise %i and abstention %i in 100: %s', (severity, hits, noise, abstention, advice) => {
  expect(cull({ severity, hits, noise: of100(noise), abstention: of100(abstention) }, config.cull)).toBe(advice);
});

test.each([
  [80, 5, 50, []],
  [79, 5, 50, ['the share of clean changes with no finding is under 80%']],
  [80, 6, 50, ['R7 fires on over 5% of clean changes']],
  [80, 5, 49, ['recall is under 50%']],
])('the gate with quiet %i, high noise %i and recall %i in 100', (quiet, noise, recall, unmet) => {
  const rules = [{ rule_id: 'R7', severity: 'high', noise: of100(noise) }];
  expect(readiness({ quiet: of100(quiet), recall: of100(recall), rules }, config.gate)).toEqual({
    ready: unmet.length === 0,
    unmet,
  });
});

test('every edge holds', () => {
  expect(thresholdEdges(config).map(({ holds }) => holds)).toEqual(Array(14).fill(true));
});
