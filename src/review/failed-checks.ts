import type { Check, CheckEntry } from '../domain/check.js';
import { CHECK_UNIT, type Finding } from '../domain/finding.js';
import { sha256 } from '../domain/hash.js';
import type { Rubric } from '../domain/rubric.js';

/** One entry for each configured check, whatever was observed. */
export function accountForChecks(checks: readonly Check[], observed: readonly CheckEntry[]): CheckEntry[] {
  return checks.map(({ name, ruleId }) => ({
    ...(observed.find((entry) => entry.name === name) ?? {
      name,
      status: 'not_run',
      exit_code: null,
      detail: 'No result was given.',
    }),
    rule_id: ruleId,
  }));
}

/** A failing check fails its rule. Where none of its diagnostics does so, the check itself is the finding. */
export function findingsOfChecks(
  checks: readonly Check[],
  entries: readonly CheckEntry[],
  findings: readonly Finding[],
  rubric: Rubric,
): Finding[] {
  return checks.flatMap(({ name, ruleId, run, declaredAt }): Finding[] => {
    const entry = entries.find((candidate) => candidate.name === name);
    const rule = rubric.find(({ id }) => id === ruleId);
    if (entry?.status !== 'failed' || !rule) return [];
    if (findings.some(({ tool, rule_id }) => tool === name && rule_id === ruleId)) return [];
    return [
      {
        rule_id: ruleId,
        unit: CHECK_UNIT,
        severity: rule.severity_if_unjustified,
        reason: `The check "${name}" failed. ${entry.detail}`.trim(),
        fingerprint: sha256(JSON.stringify([ruleId, CHECK_UNIT, name])).slice(0, 16),
        location: { ...declaredAt, end_line: null, side: 'new' },
        quote: run,
        code: null,
        tool: name,
        backed_by: ['check'],
        fix: null,
        fix_checked: false,
        also_at: [],
        history: 'new',
      },
    ];
  });
}
