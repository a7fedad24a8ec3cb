import { lineAt, type FileChange } from '../../domain/change.js';
import type { Check, CheckEntry, Diagnostic } from '../../domain/check.js';
import { RULE_OF_CODE } from '../../domain/defect-code.js';
import { CHECK_UNIT, DETECTOR_UNIT } from '../../domain/finding.js';
import { sha256 } from '../../domain/hash.js';
import type { Candidate } from '../candidate.js';
import { decide, isUpheld, type Terms } from '../decide.js';
import type { Detectors, Redactor } from '../ports/detectors.js';
import type { PreparedFile } from '../prepare/prepare.js';

/** No answer could hold a decision on thousands. Those past this stand on the tool's word, so none is lost. */
const MOST_DIAGNOSTICS_TRIAGED = 50;

/** The candidates that need no model: what the detectors and the team's tools see in a change. */
export async function scan(
  files: readonly PreparedFile[],
  diagnostics: readonly Diagnostic[],
  detectors: Detectors,
  redactor: Redactor,
): Promise<Candidate[]> {
  const detections = await Promise.all(
    files.map(({ file, status }) => (status === 'reviewed' ? detectors.scan(file) : detectors.scanSkipped(file))),
  );

  const candidates: Candidate[] = [];
  let diagnosed = 0;
  for (const [index, { masked: file, status }] of files.entries()) {
    for (const { code, line, reason, conclusive } of detections[index] ?? []) {
      const rule_id = RULE_OF_CODE[code];
      candidates.push({ ...onLine(file, line), rule_id, reason, code, backed_by: ['detector'], conclusive });
    }
    for (const { tool, ruleId: rule_id, path, line, message } of status === 'reviewed' ? diagnostics : []) {
      // A tool's complaint counts only on a line that the change adds.
      if (path !== file.path || lineAt(file, 'new', line)?.kind !== 'added') continue;
      const [reason, conclusive] = [await redactor.text(message), ++diagnosed > MOST_DIAGNOSTICS_TRIAGED];
      candidates.push({ ...onLine(file, line), rule_id, reason, tool, backed_by: ['check'], conclusive });
    }
  }
  return candidates;
}

function onLine(file: FileChange, line: number) {
  const location = { file: file.path, line, end_line: null, side: 'new' } as const;
  return {
    unit: DETECTOR_UNIT,
    location,
    quote: lineAt(file, 'new', line)?.text ?? '',
    code: null,
    tool: null,
    placement: 'diff',
    confidence: null,
  } as const;
}

/** One entry for each configured check, whether or not a result came. */
export function accountForChecks(checks: readonly Check[], results: readonly CheckEntry[]): CheckEntry[] {
  const notRun = { status: 'not_run', exit_code: null, detail: 'No result was given.' } as const;
  return checks.map(({ name, ruleId }) => ({
    ...(results.find((entry) => entry.name === name) ?? { name, ...notRun }),
    rule_id: ruleId,
  }));
}

/** A failing check fails its rule. Where none of its diagnostics does so, the check itself is the candidate. */
export function failedChecks(
  checks: readonly Check[],
  results: readonly CheckEntry[],
  candidates: readonly Candidate[],
  terms: Terms,
): Candidate[] {
  const raised = candidates.map((candidate) => decide(candidate, terms)).filter(isUpheld);
  return checks.flatMap(({ name, ruleId, run, declaredAt }): Candidate | [] => {
    const result = results.find((entry) => entry.name === name);
    if (result?.status !== 'failed' || raised.some(({ tool, rule_id }) => tool === name && rule_id === ruleId))
      return [];
    return {
      rule_id: ruleId,
      unit: CHECK_UNIT,
      reason: `The check "${name}" failed. ${result.detail}`.trim(),
      fingerprint: sha256(JSON.stringify([ruleId, CHECK_UNIT, name])).slice(0, 16),
      location: { ...declaredAt, end_line: null, side: 'new' },
      quote: run,
      code: null,
      tool: name,
      backed_by: ['check'],
      placement: 'diff',
      confidence: null,
      conclusive: true,
    };
  });
}
