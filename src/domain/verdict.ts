import { ranToItsEnd } from './check.js';
import type { RecordDraft, Verdict } from './record.js';

export interface Judgement {
  verdict: Verdict;
  complete: boolean;
}

type Evidence = Pick<
  RecordDraft,
  'units' | 'files' | 'rule_results' | 'rule_errors' | 'unresolved' | 'offline' | 'checks'
>;

/** Names one rule's outcome in one unit. */
export function outcomeKey({ rule_id, unit }: { rule_id: string; unit: string }): string {
  return `${rule_id} in ${unit}`;
}

/** The verdict is this function of the record and of nothing else. */
export function judge(evidence: Evidence): Judgement {
  const complete = isComplete(evidence);
  return { verdict: verdictOf(evidence, complete), complete };
}

/** Whether a model answered the whole rubric, so that having no finding means something. */
export function wasFullyReviewed({ complete, offline, verdict }: Judgement & Pick<Evidence, 'offline'>): boolean {
  return complete && !offline && verdict !== 'SKIPPED';
}

function verdictOf({ rule_results: results, files, offline }: Evidence, complete: boolean): Verdict {
  const failed = results.filter((result) => result.outcome === 'fail');
  if (failed.some((result) => result.severity === 'high')) return 'BLOCK';

  const highAbstained = results.some(
    (result) => result.outcome === 'insufficient_context' && result.severity === 'high',
  );
  if (failed.length > 0 || highAbstained || !complete) return 'REQUEST_CHANGES';

  // Silent detectors are not a pass, and neither is a change of which nothing was read.
  return offline || !files.some((file) => file.status === 'reviewed') ? 'SKIPPED' : 'APPROVE';
}

function isComplete({ units, files, rule_results, rule_errors, unresolved, checks }: Evidence): boolean {
  const answered = new Set(rule_results.map(outcomeKey));
  return (
    rule_errors.length === 0 &&
    unresolved.length === 0 &&
    checks.every(ranToItsEnd) &&
    files.every((file) => file.status !== 'unreviewed') &&
    units.every((unit) => unit.rules.every((rule_id) => answered.has(outcomeKey({ rule_id, unit: unit.id }))))
  );
}
