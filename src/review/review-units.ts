import pLimit from 'p-limit';
import type { Account, Budget } from './ask/budget.js';
import type { Ruling } from './claim.js';
import type { ReviewContext } from './context.js';
import type { Memory } from './memory/memory.js';
import { mergeAcrossUnits } from './merge.js';
import type { Unit } from './plan/pack.js';
import type { Failure, Pending } from './ports/model.js';
import { findPrompt } from './prompts/find.js';
import { recall, remember } from './reuse.js';
import { reviewUnit, unansweredUnit, type StagedCall, type UnitResult, type UnitReview } from './review-unit.js';
import { withStanding } from './standing.js';

export interface ModelReview {
  kind: 'answered';
  reviews: UnitReview[];
  /** Of all units, after merging. */
  rulings: Ruling[];
  calls: StagedCall[];
  warnings: string[];
  answers: Pick<Memory, 'units' | 'merge'>;
}

export type Halt = { kind: 'pending'; requests: Pending[] } | { kind: 'unanswered'; failure: Failure };

/** Reviews units in parallel. Results keep the plan's order, whichever answer arrives first. */
export async function reviewUnits(
  units: readonly Unit[],
  context: ReviewContext,
  budget: Budget,
  onProgress?: (done: number, units: number) => void,
): Promise<ModelReview | Halt> {
  const limit = pLimit(context.limits.parallel_calls);
  const recalled = await limit.map(units, (unit) => recall(unit, context));
  let done = 0;
  onProgress?.(done, units.length);
  const results = await limit.map(units, async (unit, index) => {
    const result = recalled[index] ?? (await reviewWithin(budget, unit, context));
    onProgress?.(++done, units.length);
    return result;
  });

  const requests = results.flat().flatMap((result) => ('pending' in result ? result.pending : []));
  if (requests.length > 0) return { kind: 'pending', requests };

  const reviews = results.flat().filter((result) => 'unit' in result);
  const [failure] = reviews.flatMap(({ setback }) => (setback?.kind === 'failure' ? setback.failure : []));
  if (failure && reviews.every(({ setback }) => setback !== null)) return { kind: 'unanswered', failure };

  const rulings = reviews.flatMap((review) => withStanding(review.rulings, review.unit, context.standing));
  const merged = await through(budget.account(), context, (metered) => mergeAcrossUnits(rulings, metered));
  if ('pending' in merged) return { kind: 'pending', requests: [merged.pending] };
  return {
    kind: 'answered',
    reviews,
    rulings: merged.rulings,
    calls: [...reviews.flatMap((review) => review.calls), ...merged.calls],
    warnings: merged.warnings,
    answers: { units: reviews.flatMap((review) => remember(review, context) ?? []), merge: merged.answer },
  };
}

async function reviewWithin(budget: Budget, unit: Unit, context: ReviewContext): Promise<UnitResult[]> {
  const { system, tools, maxTokens } = context.respondent;
  const prompt = JSON.stringify([system, tools, findPrompt(unit, context.background)]);
  const account = await budget.admit(Buffer.byteLength(prompt), maxTokens);
  if (!account) return [unansweredUnit(unit, { kind: 'over-budget', message: budget.message }, context)];
  return through(account, context, (metered) => reviewUnit(unit, metered));
}

function through<T>(
  account: Account,
  context: ReviewContext,
  work: (metered: ReviewContext) => Promise<T>,
): Promise<T> {
  return work({ ...context, respondent: { ...context.respondent, model: account.model } }).finally(() =>
    account.close(),
  );
}
