import type { Severity } from '../domain/rubric.js';
import type { EvalsConfig } from './evals-config.js';
import { percent, type Rate } from './statistics.js';

export type Cull = 'delete' | 'demote' | 'needs_context' | 'keep';

export interface RuleEvidence {
  severity: Severity;
  /** Findings that name a labelled defect. */
  hits: number;
  /** Clean changes on which the rule fired. */
  noise: Rate;
  abstention: Rate;
}

export interface GateEvidence {
  /** Clean changes with no finding. */
  quiet: Rate;
  recall: Rate;
  rules: readonly (Pick<RuleEvidence, 'severity' | 'noise'> & { rule_id: string })[];
}

export interface Readiness {
  ready: boolean;
  unmet: string[];
}

/** The first threshold that a rule crosses decides. */
export function cull({ severity, hits, noise, abstention }: RuleEvidence, limits: EvalsConfig['cull']): Cull {
  if (above(noise, limits.delete_above_noise) && hits === 0) return 'delete';
  if (severity === 'high' && above(noise, limits.demote_above_noise)) return 'demote';
  if (above(abstention, limits.needs_context_above_abstention) && noise.count === 0) return 'needs_context';
  return 'keep';
}

/** Whether a blocking gate is ready. A condition that was not measured is unmet. */
export function readiness({ quiet, recall, rules }: GateEvidence, limits: EvalsConfig['gate']): Readiness {
  const unmet = [
    ...shortfall('the share of clean changes with no finding', quiet, limits.min_quiet),
    ...rules
      .filter((rule) => rule.severity === 'high' && above(rule.noise, limits.max_high_rule_noise))
      .map((rule) => `${rule.rule_id} fires on over ${percent(limits.max_high_rule_noise)} of clean changes`),
    ...shortfall('recall', recall, limits.min_recall),
  ];
  return { ready: unmet.length === 0, unmet };
}

function above({ value }: Rate, limit: number): boolean {
  return value !== null && value > limit;
}

function shortfall(what: string, { value }: Rate, least: number): string[] {
  if (value === null) return [`${what} was not measured`];
  return value < least ? [`${what} is under ${percent(least)}`] : [];
}
