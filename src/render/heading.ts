import type { Verdict } from '../domain/verdict.js';

const ICONS: Record<Verdict | 'ERROR', string> = {
  APPROVE: '✅',
  REQUEST_CHANGES: '🟠',
  BLOCK: '⛔',
  SKIPPED: '⚪',
  ERROR: '❌',
};

/** The first line of a comment or a job summary. `headline` is trusted. */
export function heading(verdict: Verdict | 'ERROR', headline: string): string {
  return `### ${ICONS[verdict]} lazycoder: ${headline}`;
}
