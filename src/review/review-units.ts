import pLimit from 'p-limit';
import type { Ruling } from './claim.js';
import type { ReviewContext } from './context.js';
import { mergeAcrossUnits } from './merge.js';
import type { Failure, Pending } from './model.js';
import type { Unit } from './plan.js';
import { reviewUnit, type StagedCall, type UnitReview } from './review-unit.js';

export interface ModelReview {
  kind: 'answered';
  reviews: UnitReview[];
  /** Of all units, after merging. */
  rulings: Ruling[];
  calls: StagedCall[];
  warnings: string[];
}

export type Halt = { kind: 'pending'; requests: Pending[] } | { kind: 'unanswered'; failure: Failure };

/** Reviews units in parallel. Results keep the plan's order, whichever answer arrives first. */
export async function reviewUnits(
  units: readonly Unit[],
  context: ReviewContext,
  onProgress?: (done: number, units: number) => void,
): Promise<ModelReview | Halt> {
  let done = 0;
  onProgress?.(done, units.length);
  const results = await pLimit(context.limits.parallel_calls).map(units, async (unit) => {
    const result = await reviewUnit(unit, context);
    onProgress?.(++done, units.length);
    return result;
  });

  const requests = results.flat().flatMap((result) => ('pending' in result ? result.pending : []));
  if (requests.length > 0) return { kind: 'pending', requests };

  const reviews = results.flat().filter((result) => 'unit' in result);
  const failure = reviews.find((review) => review.failure)?.failure;
  if (failure && reviews.every(isUnanswered)) return { kind: 'unanswered', failure };

  const merged = await mergeAcrossUnits(
    reviews.flatMap((review) => review.rulings),
    context,
  );
  if ('pending' in merged) return { kind: 'pending', requests: [merged.pending] };
  return {
    kind: 'answered',
    reviews,
    rulings: merged.rulings,
    calls: [...reviews.flatMap((review) => review.calls), ...merged.calls],
    warnings: merged.warning === null ? [] : [merged.warning],
  };
}

export function isUnanswered({ rules, rulings }: UnitReview): boolean {
  return (
    [...rules.values()].every(({ kind }) => kind === 'error') && rulings.every(({ fate }) => fate === 'unresolved')
  );
}
