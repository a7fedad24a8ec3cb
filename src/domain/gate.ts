import type { FailOn } from './options.js';
import type { Decision, Verdict } from './verdict.js';

export const EXIT_NO_VERDICT = 3;
export const EXIT_WAITING = 4;

const EXIT_CODES: Record<Verdict, number> = { APPROVE: 0, SKIPPED: 0, REQUEST_CHANGES: 1, BLOCK: 2 };

/** An incomplete review fails every gate but `never`: what nobody read could have blocked. */
export function gateFails({ verdict, complete }: Decision, failOn: FailOn): boolean {
  if (failOn === 'never') return false;
  return !complete || verdict === 'BLOCK' || (verdict === 'REQUEST_CHANGES' && failOn === 'request-changes');
}

/** The verdict's own code, or 0 when a gate is given and lets the verdict through. */
export function exitCode(decision: Decision, failOn?: FailOn): number {
  return failOn === undefined || gateFails(decision, failOn) ? EXIT_CODES[decision.verdict] : 0;
}
