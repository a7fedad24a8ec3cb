import { CHECK_UNIT, DETECTOR_UNIT, type Finding } from '../domain/finding.js';
import type { RecordDraft, RuleError, RuleResult } from '../domain/record.js';
import type { Rubric } from '../domain/rubric.js';
import { outcomeKey } from '../domain/verdict.js';
import type { Ruling } from './claim.js';
import type { UnitReview } from './review-unit.js';

/** Only findings fail a rule; a rule with an error or an unresolved candidate is never answered otherwise. */
export function deriveOutcomes(
  reviews: readonly UnitReview[],
  rulings: readonly Ruling[],
  findings: readonly Finding[],
  rubric: Rubric,
): Pick<RecordDraft, 'rule_results' | 'rule_errors'> {
  const failed = new Set(findings.map(outcomeKey));
  const unresolved = new Map(
    rulings.flatMap((ruling) => (ruling.fate === 'unresolved' ? [[outcomeKey(ruling.claim), ruling.why]] : [])),
  );
  const rule_results: RuleResult[] = [];
  const rule_errors: RuleError[] = [];

  const units = [
    ...reviews.map(({ unit, rules }) => ({ unit: unit.id, rules })),
    ...[DETECTOR_UNIT, CHECK_UNIT].map((unit) => ({ unit, rules: null })),
  ];
  for (const { unit, rules } of units) {
    for (const { id: rule_id, severity_if_unjustified: severity } of rubric) {
      const key = outcomeKey({ rule_id, unit });
      const answer = rules?.get(rule_id);
      const message = answer?.kind === 'error' ? answer.message : unresolved.get(key);
      if (message !== undefined) rule_errors.push({ rule_id, unit, message });

      const result = { rule_id, unit, severity, missing: null };
      if (failed.has(key)) rule_results.push({ ...result, outcome: 'fail' });
      else if (!answer || message !== undefined) continue;
      else if (answer.kind === 'abstained')
        rule_results.push({ ...result, outcome: 'insufficient_context', missing: answer.missing });
      else rule_results.push({ ...result, outcome: 'pass' });
    }
  }
  return { rule_results, rule_errors };
}
