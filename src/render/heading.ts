import type { Verdict } from '../domain/record.js';
import type { Severity } from '../domain/rubric.js';

const ICONS: Record<Verdict | 'ERROR', string> = {
  APPROVE: '✅',
  REQUEST_CHANGES: '🟠',
  BLOCK: '⛔',
  SKIPPED: '⚪',
  ERROR: '❌',
};

export const NOT_REVIEWED = 'not reviewed';

export const SEVERITY_LABELS: Record<Severity, string> = {
  high: '🔴&nbsp;**High**',
  medium: '🟠&nbsp;**Medium**',
  low: '🟡&nbsp;**Low**',
};

/** The first line of a comment or a job summary. `headline` is trusted. */
export function heading(verdict: Verdict | 'ERROR', headline: string): string {
  return `### ${ICONS[verdict]} lazycoder: ${headline}`;
}
