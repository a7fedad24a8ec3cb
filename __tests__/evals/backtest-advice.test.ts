import { adviseOnGate, adviseOnRule } from '../../src/evals/backtest/advice.js';
import { evalsConfig } from '../../src/evals/evals-config.js';
import { mean, rate } from '../../src/evals/statistics.js';
import { gitSource } from '../../src/sources/git.js';
import { loadLocal } from '../settings/loading.js';
import { createRepository } from '../support/repository.js';

const config = evalsConfig();

const advised = (rule_id, severity, noise, caught = rate(0, 20)) =>
  adviseOnRule({ rule_id, severity, noise, hits: caught.count, abstention: rate(0, 9) }, caught, config);

test.each([
  ['high', [0, 72], [0, 20], { standing: 'sample_too_small', changes_needed: 73, setting: null }],
  ['high', [0, 0], [0, 0], { standing: 'sample_too_small', changes_needed: 73, setting: null }],
  ['high', [0, 73], [0, 20], { standing: 'may_block', changes_needed: null, setting: null }],
  ['high', [3, 20], [1, 20], { standing: 'too_noisy', supported_cull: 'keep', setting: null }],
  ['high', [20, 100], [1, 20], { supported_cull: 'demote', setting: 'medium' }],
  ['low', [3, 10], [0, 20], { supported_cull: 'keep', setting: null }],
  ['low', [40, 100], [0, 20], { supported_cull: 'delete', setting: 'off' }],
  ['low', [40, 100], [0, 0], { setting: null }],
  ['medium', [0, 100], [1, 20], { standing: 'too_few_catches', setting: null }],
  ['medium', [0, 100], [8, 20], { standing: 'may_block', setting: 'high' }],
])('a %s rule with noise %j and catches %j', (severity, noise, caught, expected) => {
  expect(advised('R1', severity, rate(...noise), rate(...caught))).toMatchObject(expected);
});

test('perfect figures on a small sample earn no gate, and the size that would is given', () => {
  const rules = [advised('R7', 'high', rate(0, 10))];
  expect(adviseOnGate({ quiet: rate(10, 10), catches: rate(2, 2), rules }, config.gate)).toEqual({
    gate: 'sample_too_small',
    reasons: [/quiet.* 16 changes/, /catches.* 4 changes/, /R7.* 73 changes/].map(expect.stringMatching),
    settings: 'fail-on: never\n',
  });
});

test('a gate is not ready when even the best end of an interval falls short', () => {
  const rules = [advised('R7', 'high', rate(0, 100))];
  expect(adviseOnGate({ quiet: rate(99, 100), catches: rate(1, 20), rules }, config.gate)).toMatchObject({
    gate: 'not_ready',
    reasons: ['recall is under 50%'],
  });
});

test('the printed lines load as a settings file and do what they say', async () => {
  const rules = [
    advised('R4', 'high', rate(30, 200), rate(2, 20)),
    advised('R7', 'high', rate(0, 200)),
    advised('R13', 'medium', rate(0, 200), rate(15, 20)),
    advised('R15', 'low', rate(90, 200)),
  ];
  const advice = adviseOnGate({ quiet: rate(190, 200), catches: rate(17, 20), rules }, config.gate);
  const { dir } = createRepository({ '.lazycoder.yml': advice.settings });
  const { settings } = await loadLocal({ choices: [], base: gitSource(dir, 'HEAD', 1e6), head: null, change: null });
  const severityOf = (id) => settings.rubric.find((rule) => rule.id === id)?.severity_if_unjustified;
  expect(settings.failOn).toBe('block');
  expect(['R4', 'R7', 'R13', 'R15'].map(severityOf)).toEqual(['medium', 'high', 'high', undefined]);
});

test('a mean has an interval once there are two values', () => {
  expect(mean([1, 3])).toEqual({ value: 2, interval: [0.04, 3.96] });
  expect(mean([1])).toEqual({ value: 1, interval: null });
});
