import type { Mode } from '../../domain/options.js';
import { evalsConfig, type EvalsConfig } from '../evals-config.js';
import { figuresOf, findingsUnder } from '../figures.js';
import { answerersOf, type CaseRun, type Reviewer } from '../run-cases.js';
import { defectsNamed } from '../scored-change.js';
import { mean, shareOf, sumOf, type Mean, type Rate } from '../statistics.js';
import { adviseOnGate, adviseOnRule, type Advice, type RuleAdvice } from './advice.js';
import type { BacktestCase, Selection } from './backtest-case.js';
import type { History } from './history.js';
import { inferLabels, tally, type LabelCounts } from './labels.js';
import { testedChange, type TestedChange } from './tested-change.js';

export interface BacktestReport {
  format_version: 1;
  until: string;
  tip: string;
  answered_by: string[];
  mode: Mode;
  left_out: Selection['left_out'];
  inferred_labels: LabelCounts;
  /** Of the reverted or fixed changes. */
  catches: Rate;
  /** Of the changes left alone. */
  quiet: Rate;
  /** Null when a price is unknown. */
  cost: { dollars: number; per_change: Mean } | null;
  thresholds: Pick<EvalsConfig, 'cull' | 'gate'>;
  /** When no model answered, only the rules that a detector failed. */
  rules: RuleAdvice[];
  /** Null when no model answered: detectors say nothing about the rubric. */
  advice: Advice | null;
  changes: TestedChange[];
}

interface Backtest {
  history: History;
  leftOut: Selection['left_out'];
  runs: readonly CaseRun<BacktestCase>[];
}

/** Rates are over the changes that have both a label and a review. An incomplete review counts against the reviewer. */
export async function scoreBacktest({ history, leftOut, runs }: Backtest, reviewer: Reviewer): Promise<BacktestReport> {
  const { rubric, mode, guardrails } = reviewer.settings;
  const config = evalsConfig();
  const subjects = runs.map(({ subject }) => subject);
  const inferences = await inferLabels(history, subjects, guardrails.limits);
  const changes: TestedChange[] = [];
  for (const run of runs) {
    const inference = inferences.get(run.subject.id);
    if (inference) changes.push(await testedChange(run, inference, reviewer));
  }

  const reviewed = changes.filter(({ verdict }) => verdict !== null);
  const repaired = reviewed.filter(({ defects }) => defects.length > 0);
  const leftAlone = reviewed.filter(({ inferred_label }) => inferred_label === 'left_alone');
  const { changes_caught: catches, quiet, ...figures } = figuresOf([...repaired, ...leftAlone], rubric, config);
  const rules = figures.rules.map((rule, index) => {
    const caught = shareOf(repaired, (change) => defectsNamed(findingsUnder(rule.rule_id, change)) > 0);
    const findings = sumOf(reviewed, (change) => findingsUnder(rule.rule_id, change).length);
    return adviseOnRule({ ...rule, findings, category: rubric[index]?.category ?? '' }, caught, config);
  });

  const answeredBy = answerersOf(runs);
  const answered = answeredBy.length > 0;
  return {
    format_version: 1,
    until: history.until,
    tip: history.tip,
    answered_by: answeredBy,
    mode,
    left_out: leftOut,
    inferred_labels: tally(changes.map(({ inferred_label }) => inferred_label)),
    catches,
    quiet,
    cost: costOf(reviewed),
    thresholds: { cull: config.cull, gate: config.gate },
    rules: answered ? rules : rules.filter(({ findings }) => findings > 0),
    advice: answered ? adviseOnGate({ quiet, catches, rules }, config.gate) : null,
    changes,
  };
}

function costOf(reviewed: readonly TestedChange[]): BacktestReport['cost'] {
  const prices = reviewed.flatMap(({ dollars }) => dollars ?? []);
  if (prices.length === 0 || prices.length < reviewed.length) return null;
  return { dollars: Number(sumOf(prices, (price) => price).toFixed(6)), per_change: mean(prices) };
}
