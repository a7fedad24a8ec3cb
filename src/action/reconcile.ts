import { buildRecord } from '../domain/build-record.js';
import { addUsage } from '../domain/usage.js';
import type { State } from '../github/state.js';
import type { Memory } from '../review/memory/memory.js';
import type { Reviewer } from './reviewer.js';

/** A finished review, and the memory that it started from. */
export type Review = Extract<Awaited<ReturnType<Reviewer>>, { kind: 'reviewed' }> & { from: Memory };

/**
 * Takes in what another run stored while this one was at work: its maintainers' decisions, its findings, its
 * checks and its spending. This run's answers are reused, so reviewing again normally asks the model nothing.
 */
export async function reconcile(
  review: Review,
  { memory: theirs, observed }: State,
  reviewFrom: Reviewer,
): Promise<Review> {
  const { from, memory: ours } = review;
  const memory: Memory = {
    ...ours,
    // What only this run found is left out, so that it comes back as new and is posted.
    findings: union(from.findings, theirs.findings).filter((finding) => !ours.fixed.some(sameAs(finding))),
    seen: from.seen,
    dismissals: union(theirs.dismissals, ours.dismissals),
    accepted: ours.accepted ?? theirs.accepted,
    requested: ours.requested ?? theirs.requested,
    dollars: ours.dollars + Math.max(0, theirs.dollars - from.dollars),
  };
  const again = await reviewFrom(memory, observed?.sha === review.record.head_sha ? observed : review.observed);
  if (again.kind !== 'reviewed')
    throw new Error('Could not take in what another run stored meanwhile; re-run the job.');
  const usage = addUsage(review.record.usage, again.record.usage);
  return { ...again, from: memory, record: buildRecord({ ...again.record, usage }) };
}

interface Fingerprinted {
  fingerprint: string;
}

function sameAs(one: Fingerprinted): (other: Fingerprinted) => boolean {
  return (other) => other.fingerprint === one.fingerprint;
}

function union<T extends Fingerprinted>(first: readonly T[], second: readonly T[]): T[] {
  return [...first, ...second.filter((entry) => !first.some(sameAs(entry)))];
}
