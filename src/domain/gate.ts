import type { FailOn } from './options.js';
import type { RecordDraft, Verdict } from './record.js';
import type { Judgement } from './verdict.js';

export const EXIT_NO_VERDICT = 3;
export const EXIT_WAITING = 4;

export const EXIT_CODES: Record<Verdict, number> = { APPROVE: 0, SKIPPED: 0, REQUEST_CHANGES: 1, BLOCK: 2 };

type Gated = Judgement & Pick<RecordDraft, 'gate' | 'units'>;

/** The gate in force, once `auto` has been settled. `rigorous` means that the review was `separate` or asked for. */
export function gateLevel(failOn: FailOn | null | undefined, rigorous: boolean): Exclude<FailOn, 'auto'> {
  if (failOn === 'auto') return rigorous ? 'block' : 'never';
  return failOn ?? 'never';
}

export function levelOf({ gate, units }: Pick<RecordDraft, 'gate' | 'units'>): Exclude<FailOn, 'auto'> {
  return gateLevel(gate.fail_on, gate.requested_by !== null || units.some(({ mode }) => mode === 'separate'));
}

/** An incomplete review fails every gate but `never`: what nobody read could have blocked. */
export function gateFails(record: Gated): boolean {
  const { verdict, complete, gate } = record;
  const level = levelOf(record);
  if (level === 'never' || gate.accepted !== null) return false;
  return !complete || verdict === 'BLOCK' || (verdict === 'REQUEST_CHANGES' && level === 'request-changes');
}

/** The verdict's own code, or 0 when a gate was chosen and lets the verdict through. */
export function exitCode(record: Gated): number {
  return record.gate.fail_on === null || gateFails(record) ? EXIT_CODES[record.verdict] : 0;
}
