import { reviewChange, type ReviewJob, type ReviewRun } from '../app/review-change.js';
import { buildRecord } from '../domain/build-record.js';
import { addUsage } from '../domain/usage.js';
import type { Memory } from '../review/memory/memory.js';
import { totalOf } from './ledger.js';
import { mergeMemories } from './memory.js';
import type { Spending } from './spending.js';
import type { KeptResults, State } from './state.js';
import { gatherToolResults, type ToolReports } from './tool-results.js';

/** A finished review, with the memory that it started `from` and the tool results that are `kept` for later runs. */
export type Review = Extract<ReviewRun, { kind: 'reviewed' }> & Handover;

interface Handover {
  from: Memory;
  kept: KeptResults | undefined;
}

/** Reviews one change, from what earlier runs left, as often as it is asked to. */
export type Reviewer = (from: Memory, earlier: KeptResults | undefined) => Promise<ReviewRun & Handover>;

export function reviewerFor(job: ReviewJob, reports: ToolReports, spending: Spending): Reviewer {
  return async (from, earlier) => {
    if (job.settings.mode === 'off') return { ...(await skipAll(job, from)), from, kept: earlier };
    const { toolResults, kept } = await gatherToolResults(job, reports, earlier);
    const memory = { ...from, dollars: totalOf(spending.ledger()) };
    return { ...(await reviewChange({ ...job, memory, toolResults })), from, kept };
  };
}

/**
 * Takes in what another run stored while this one was at work. This run's answers are reused, so reviewing again
 * normally asks the model nothing.
 */
export async function catchUp(review: Review, theirs: State, reviewer: Reviewer): Promise<Review> {
  const kept = theirs.observed?.sha === review.record.head_sha ? theirs.observed : review.kept;
  const again = await reviewer(mergeMemories(review.from, review.memory, theirs.memory), kept);
  if (again.kind !== 'reviewed')
    throw new Error('Could not take in what another run stored meanwhile; re-run the job.');
  const usage = addUsage(review.record.usage, again.record.usage);
  return { ...again, record: buildRecord({ ...again.record, usage }) };
}

/** A run that reads nothing calls nothing fixed, and hands the memory on as it was. */
async function skipAll(job: ReviewJob, memory: Memory): Promise<ReviewRun> {
  const run = await reviewChange({ ...job, memory: { ...memory, findings: [], fixed: [] } });
  return run.kind === 'reviewed' ? { ...run, memory } : run;
}
