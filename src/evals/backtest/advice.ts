import { stringify } from 'yaml';
import type { Severity } from '../../domain/rubric.js';
import type { EvalsConfig } from '../evals-config.js';
import type { RuleFigures } from '../figures.js';
import { percent, rate, sampleToDecide, type Rate } from '../statistics.js';
import { cull, readiness, type Cull } from '../thresholds.js';

type RightToBlock = 'may_block' | 'too_noisy' | 'too_few_catches' | 'sample_too_small';

export interface RuleAdvice extends RuleFigures {
  category: string;
  /** Of the reverted or fixed changes, those that this rule caught. */
  caught: Rate;
  /** What `cull` says at the end of each interval that is kindest to the rule. */
  supported_cull: Cull;
  standing: RightToBlock;
  /** How many left-alone changes would settle the right to block, if the rule went on firing as it did. */
  changes_needed: number | null;
  setting: Severity | 'off' | null;
}

export interface Advice {
  gate: 'ready' | 'not_ready' | 'sample_too_small';
  /** What keeps the gate from being ready. */
  reasons: string[];
  /** Lines for `.lazycoder.yml`. */
  settings: string;
}

interface Sample {
  quiet: Rate;
  catches: Rate;
  rules: readonly RuleAdvice[];
}

const lowest = (measured: Rate): Rate => ({ ...measured, value: measured.interval?.[0] ?? 0 });
const highest = (measured: Rate): Rate => ({ ...measured, value: measured.interval?.[1] ?? 1 });

export function adviseOnRule(
  figures: RuleFigures & { category: string },
  caught: Rate,
  config: EvalsConfig,
): RuleAdvice {
  const { noise, abstention, severity } = figures;
  const supported = cull({ ...figures, noise: lowest(noise), abstention: lowest(abstention) }, config.cull);
  const limit = config.gate.max_high_rule_noise;
  const right = rightToBlockOf(figures, caught, limit);
  const needed = sampleToDecide(noise.total === 0 ? rate(0, 1) : noise, limit);
  return {
    ...figures,
    caught,
    supported_cull: supported,
    standing: right,
    changes_needed: right === 'sample_too_small' ? needed : null,
    setting: settingFor(severity, supported, right, caught),
  };
}

function rightToBlockOf({ noise, severity }: RuleFigures, caught: Rate, limit: number): RightToBlock {
  const [least, most] = noise.interval ?? [0, 1];
  if (least > limit) return 'too_noisy';
  if (most > limit) return 'sample_too_small';
  // Silence is no reason to promote a rule: it must catch more often than it fires in vain.
  return severity === 'high' || (caught.interval?.[0] ?? 0) > most ? 'may_block' : 'too_few_catches';
}

function settingFor(severity: Severity, supported: Cull, right: RightToBlock, caught: Rate): RuleAdvice['setting'] {
  // With nothing to catch, catching nothing is no fault.
  if (supported === 'delete' && caught.total > 0) return 'off';
  if (severity === 'high') return supported === 'delete' || supported === 'demote' ? 'medium' : null;
  return right === 'may_block' ? 'high' : null;
}

/** The gate is ready if it is at the worst end of every interval, and not ready if it is not even at the best. */
export function adviseOnGate(sample: Sample, limits: EvalsConfig['gate']): Advice {
  const { quiet, catches, rules } = sample;
  const blocking = rules.filter(({ setting, severity }) => (setting ?? severity) === 'high');
  const readinessAt = (good: typeof lowest, bad: typeof lowest) =>
    readiness(
      {
        quiet: good(quiet),
        recall: good(catches),
        rules: blocking.map(({ rule_id, noise }) => ({ rule_id, severity: 'high', noise: bad(noise) })),
      },
      limits,
    );
  const failings = [...readinessAt(highest, lowest).unmet, ...(blocking.length > 0 ? [] : ['no rule would block'])];
  const ready = failings.length === 0 && readinessAt(lowest, highest).ready;

  const changed = rules.flatMap(({ rule_id, setting }) => (setting === null ? [] : [[rule_id, setting] as const]));
  const settings = stringify({
    'fail-on': ready ? 'block' : 'never',
    ...(changed.length > 0 && { rules: Object.fromEntries(changed) }),
  });
  if (ready) return { gate: 'ready', reasons: [], settings };
  if (failings.length > 0) return { gate: 'not_ready', reasons: failings, settings };
  return { gate: 'sample_too_small', reasons: openQuestions({ ...sample, rules: blocking }, limits), settings };
}

function openQuestions({ quiet, catches, rules }: Sample, limits: EvalsConfig['gate']): string[] {
  const question = (subject: string, measured: Rate, limit: number, kind: string) => {
    const [least, most] = measured.interval ?? [0, 1];
    if (limit < least || limit >= most) return [];
    if (measured.total === 0) return [`whether ${subject} ${percent(limit)} was not measured: no change is ${kind}`];
    const needed = sampleToDecide(measured, limit);
    const size = needed === null ? 'is too close to call' : `needs about ${needed} changes ${kind}`;
    return [`whether ${subject} ${percent(limit)} ${size} (now ${measured.total})`];
  };
  return [
    ...question('the quiet rate reaches', quiet, limits.min_quiet, 'left alone'),
    ...question('catches reach', catches, limits.min_recall, 'reverted or fixed'),
    ...rules.flatMap(({ rule_id, noise }) =>
      question(`${rule_id}'s noise is within`, noise, limits.max_high_rule_noise, 'left alone'),
    ),
  ];
}
