import type { Rubric, Rule } from '../domain/rubric.js';
import type { EvalsConfig } from './evals-config.js';
import { defectsNamed, findingsOf, type MatchedCandidate, type ScoredChange } from './scored-change.js';
import { f1, median, rate, shareOf, sumOf, type Rate } from './statistics.js';
import { cull, readiness, type Cull, type Readiness, type RuleEvidence } from './thresholds.js';

export interface RuleFigures extends RuleEvidence {
  rule_id: string;
  findings: number;
  cull: Cull;
}

export interface Figures {
  recall: Rate;
  changes_caught: Rate;
  precision_on_defective: Rate;
  precision: Rate;
  f1_on_defective: number | null;
  f1: number | null;
  median_findings: number | null;
  /** Defective changes with no finding. */
  changes_silent: Rate;
  quiet: Rate;
  approved: Rate;
  rules: RuleFigures[];
  gate: Readiness;
}

/** A change without a complete review stays in every total: its defects are missed, and it is never quiet. */
export function figuresOf(changes: readonly ScoredChange[], rubric: Rubric, config: EvalsConfig): Figures {
  const defective = changes.filter((change) => !isClean(change));
  const clean = changes.filter(isClean);
  const countFindings = (change: ScoredChange) => findingsOf(change).length;
  const isQuiet = (change: ScoredChange) => change.problem === null && countFindings(change) === 0;

  const hits = sumOf(defective, (change) => defectsNamed(findingsOf(change)));
  const labelled = sumOf(defective, (change) => change.defects.length);
  const recall = rate(hits, labelled);
  const precisionOnDefective = rate(hits, sumOf(defective, countFindings));
  const precision = rate(hits, sumOf(changes, countFindings));
  const quiet = shareOf(clean, isQuiet);
  const rules = rubric.map((rule) => ruleFigures(rule, changes, config));
  return {
    recall,
    changes_caught: shareOf(defective, (change) => defectsNamed(findingsOf(change)) > 0),
    precision_on_defective: precisionOnDefective,
    precision,
    f1_on_defective: f1(precisionOnDefective, recall),
    f1: f1(precision, recall),
    median_findings: median(defective.filter((change) => change.verdict !== null).map(countFindings)),
    changes_silent: shareOf(defective, (change) => countFindings(change) === 0),
    quiet,
    approved: shareOf(clean, (change) => isQuiet(change) && change.verdict === 'APPROVE'),
    rules,
    gate: readiness({ quiet, recall, rules }, config.gate),
  };
}

/** The change as it would stand had every grounded candidate been reported. */
export function withoutTriage(change: ScoredChange): ScoredChange {
  return { ...change, claims: change.claims.map((candidate) => ({ ...candidate, fate: 'finding' })) };
}

/** The change as it would stand had everything in plain view been a finding. */
export function asShown(change: ScoredChange): ScoredChange {
  return { ...change, claims: change.claims.map((one) => (one.shown ? { ...one, fate: 'finding' } : one)) };
}

/** The lower ends of the bands of confidence. */
const BANDS = [0, 0.3, 0.55, 0.7, 0.85];

export interface Band {
  from: number;
  /** The findings and notes in it that name a known defect. Labels are incomplete, so this is a lower bound. */
  named: Rate;
}

export function calibrationOf(changes: readonly ScoredChange[]): Band[] {
  const scored = changes.flatMap(({ claims }) => claims).filter(({ fate }) => fate === 'finding' || fate === 'note');
  return BANDS.map((from) => {
    const inBand = scored.filter(({ confidence }) => BANDS.findLast((end) => end <= (confidence ?? -1)) === from);
    return { from, named: shareOf(inBand, ({ match }) => match !== null) };
  });
}

export function findingsUnder(ruleId: string, change: ScoredChange): MatchedCandidate[] {
  return findingsOf(change).filter((finding) => finding.rule_id === ruleId);
}

/** Of the changes in which the rule has an outcome. */
export function abstentionOf(ruleId: string, changes: readonly ScoredChange[]): Rate {
  const asked = changes.filter((change) => Object.hasOwn(change.abstained, ruleId));
  return shareOf(asked, (change) => change.abstained[ruleId] === true);
}

function ruleFigures(rule: Rule, changes: readonly ScoredChange[], config: EvalsConfig): RuleFigures {
  const fired = (change: ScoredChange) => findingsUnder(rule.id, change).length > 0;
  // Silence in a review that did not finish says nothing about the rule.
  const heard = changes.filter((change) => isClean(change) && (change.problem === null || fired(change)));
  const evidence = {
    severity: rule.severity_if_unjustified,
    hits: sumOf(changes, (change) => defectsNamed(findingsUnder(rule.id, change))),
    noise: shareOf(heard, fired),
    abstention: abstentionOf(rule.id, changes),
  };
  const findings = sumOf(changes, (change) => findingsUnder(rule.id, change).length);
  return { rule_id: rule.id, findings, ...evidence, cull: cull(evidence, config.cull) };
}

function isClean(change: ScoredChange): boolean {
  return change.defects.length === 0;
}
