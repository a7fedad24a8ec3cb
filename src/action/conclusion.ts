import type { ReviewRecord } from '../domain/record.js';
import type { Failure, FailureCause } from '../review/ports/model.js';
import type { ReportPaths } from './reports.js';

export interface Reviewed {
  kind: 'reviewed';
  record: ReviewRecord;
  summary: string;
  paths: ReportPaths | null;
  /** The setting that makes the check red, if one does. */
  failsBy: string | null;
}

export interface NotReviewed {
  kind: 'not-reviewed';
  verdict: 'SKIPPED' | 'ERROR';
  reason: string;
  fails: boolean;
}

/** The event asked for no review, so everything stays as it is, the commit status included. */
export interface Ignored {
  kind: 'ignored';
  reason: string;
}

/** How a run ends: with a record, or with the reason why there is none. */
export type Conclusion = Reviewed | NotReviewed | Ignored;

export const CLOSED = 'The pull request is closed.';

/** The provider's account or load, which an advisory review should not turn into a red check. */
const SOFT_CAUSES: readonly FailureCause[] = ['bad-key', 'no-credit', 'spend-cap', 'rate-limit', 'overloaded'];

export function ignored(reason: string): Ignored {
  return { kind: 'ignored', reason };
}

export function skipped(reason: string): NotReviewed {
  return { kind: 'not-reviewed', verdict: 'SKIPPED', reason, fails: false };
}

export function errored(reason: string): NotReviewed {
  return { kind: 'not-reviewed', verdict: 'ERROR', reason, fails: true };
}

/** A gate must not let through what nobody read. */
export function skippedUnlessGating(reason: string, gate: string | null): NotReviewed {
  return gate === null ? skipped(reason) : errored(`${reason} This fails ${gate}.`);
}

export function unanswered({ cause, message }: Failure, gate: string | null): NotReviewed {
  return SOFT_CAUSES.includes(cause) ? skippedUnlessGating(message, gate) : errored(message);
}

/** Turns a skip red. A change in which policy leaves nothing to review stays green, or it could never be merged. */
export function requiringReview(conclusion: Conclusion): Conclusion {
  const setting = 'require-review: true';
  if (conclusion.kind === 'not-reviewed' && !conclusion.fails)
    return { ...conclusion, fails: true, reason: `${conclusion.reason} This fails "${setting}".` };
  if (conclusion.kind !== 'reviewed') return conclusion;

  const { verdict, offline, mode, gate } = conclusion.record;
  const unread = verdict === 'SKIPPED' && (offline || mode === 'off');
  return unread && !gate.accepted ? { ...conclusion, failsBy: setting } : conclusion;
}
