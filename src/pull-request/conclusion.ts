import { InputError, messageOf } from '../domain/errors.js';
import { gatesMet } from '../domain/gate.js';
import type { Mode } from '../domain/options.js';
import type { ReviewRecord } from '../domain/record.js';
import type { Restriction } from '../github/api/event.js';
import { GitHubError } from '../github/api/request.js';
import type { CommentOptions } from '../render/markdown/comment.js';
import type { Failure, FailureCause } from '../review/ports/model.js';
import type { Inputs } from './ports.js';

export interface Reviewed {
  kind: 'reviewed';
  record: ReviewRecord;
  fileUrl: CommentOptions['fileUrl'];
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
interface Ignored {
  kind: 'ignored';
  reason: string;
  /** It was a command, and has had its reply. */
  replied?: true;
}

/** How a run ends: with a record, or with the reason why there is none. */
export type Conclusion = Reviewed | NotReviewed | Ignored;

export const CLOSED = 'The pull request is closed.';

/** The provider's account or load, which an advisory review should not turn into a red check. */
const SOFT_CAUSES: readonly FailureCause[] = ['bad-key', 'no-credit', 'spend-cap', 'rate-limit', 'overloaded'];

const KEY_WITHHELD = {
  fork: 'No API key was given, because GitHub withholds secrets from a pull request from a fork.',
  dependabot: "No API key was given: Dependabot's runs see only Dependabot secrets, so add the key there too.",
};

export function reviewed(record: ReviewRecord, fileUrl: Reviewed['fileUrl']): Reviewed {
  const failOn = gatesMet(record).find(({ stops }) => stops)?.failOn;
  return { kind: 'reviewed', record, fileUrl, failsBy: record.gate.fails ? `fail-on: ${failOn ?? 'never'}` : null };
}

export function ignored(reason: string): Ignored {
  return { kind: 'ignored', reason };
}

export function answered(reason: string): Ignored {
  return { ...ignored(reason), replied: true };
}

export function skipped(reason: string): NotReviewed {
  return { kind: 'not-reviewed', verdict: 'SKIPPED', reason, fails: false };
}

export function errored(reason: string): NotReviewed {
  return { kind: 'not-reviewed', verdict: 'ERROR', reason, fails: true };
}

export function brokenOff(error: unknown): NotReviewed {
  if (error instanceof InputError || error instanceof GitHubError) return errored(error.message);
  return errored(`lazycoder crashed (${messageOf(error)}); re-run the job, and report this if it happens again.`);
}

/** The skip for a review that needs a key and has none. */
export function missingKey(
  { access, offline }: Inputs,
  mode: Mode | undefined,
  restricted: Restriction,
): NotReviewed | null {
  if (access.ready || offline || mode === 'off') return null;
  if (restricted) return skipped(KEY_WITHHELD[restricted]);
  return skipped(
    `No API key was given: set the input ${access.provider}-api-key, or "offline: true" to run the detectors alone.`,
  );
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
