import { gateFails, levelOf } from '../domain/gate.js';
import type { ReviewRecord } from '../domain/record.js';
import { login } from './claims.js';
import { MAX_CHARS, oneLine } from './figures.js';

/** What people decided about this commit by a command. */
export function decisionsOf({ gate: { requested_by, accepted } }: ReviewRecord): string[] {
  return [
    requested_by !== null && `${login(requested_by)} asked for this review.`,
    accepted !== null && `Accepted by ${login(accepted.who)}, for this commit only: ${accepted.why}`,
  ].flatMap((line) => (line ? [oneLine(line, MAX_CHARS.remark)] : []));
}

/** Says so when the settings, with no help from an acceptance, pass a change that was not approved. */
export function leniencyOf(record: ReviewRecord): string | null {
  const { verdict, complete, findings, gate } = record;
  if (verdict !== 'REQUEST_CHANGES' && verdict !== 'BLOCK') return null;
  if (gateFails({ ...record, gate: { ...gate, accepted: null } })) return null;

  const setting = `\`fail-on: ${gate.fail_on ?? 'never'}\``;
  const settled = gate.fail_on === 'auto' ? ` (here \`${levelOf(record)}\`)` : '';
  const passed = [
    findings.length > 0 && (findings.length === 1 ? 'this finding' : 'these findings'),
    !complete && 'an incomplete review',
  ].filter(Boolean);
  return `The setting ${setting}${settled} lets ${passed.join(' and ') || 'this verdict'} through.`;
}
