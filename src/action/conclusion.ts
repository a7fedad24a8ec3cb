import type { FailOn } from '../domain/options.js';
import type { ReviewRecord } from '../domain/record.js';
import type { Failure, FailureCause } from '../review/model.js';

/** How a run ends: with a record, or with the reason why there is none. */
export type Conclusion =
  | { kind: 'reviewed'; record: ReviewRecord; failOn: FailOn; summary: string; reportPath: string }
  | { kind: 'not-reviewed'; verdict: 'SKIPPED' | 'ERROR'; reason: string };

/** The provider's account or load, which an advisory review should not turn into a red check. */
const SOFT_CAUSES: readonly FailureCause[] = ['bad-key', 'no-credit', 'spend-cap', 'rate-limit', 'overloaded'];

export function skipped(reason: string): Conclusion {
  return { kind: 'not-reviewed', verdict: 'SKIPPED', reason };
}

export function errored(reason: string): Conclusion {
  return { kind: 'not-reviewed', verdict: 'ERROR', reason };
}

/** A gate must not let through what nobody read. */
export function skippedUnlessGating(reason: string, failOn: FailOn): Conclusion {
  return failOn === 'never' ? skipped(reason) : errored(reason);
}

export function unanswered({ cause, message }: Failure, failOn: FailOn): Conclusion {
  return SOFT_CAUSES.includes(cause) ? skippedUnlessGating(message, failOn) : errored(message);
}
