import { spendingCap } from '../../app/spending-cap.js';
import { Budget } from '../../review/ask/budget.js';
import { TYPICAL_BYTES_PER_TOKEN } from '../../review/plan/pack.js';
import { runCase, runCases, type CaseRun, type Reviewer } from '../run-cases.js';
import { sumOf } from '../statistics.js';
import type { BacktestCase } from './backtest-case.js';
import { withReceipts } from './receipts.js';

/**
 * Reviews the cases under one budget, which reserves each call's worst case before it starts. They are admitted in
 * order, so the cap cuts off the oldest. `journal` is null when nobody is paid: offline, and in agent mode.
 */
export function runCapped(
  cases: readonly BacktestCase[],
  reviewer: Reviewer,
  journal: string | null,
): Promise<CaseRun<BacktestCase>[]> {
  const { settings } = reviewer;
  const model = reviewer.modelFor(null, 'backtest');
  if (model === null || journal === null) return runCases(cases, reviewer);

  const budget = new Budget(spendingCap(settings, model, 0), withReceipts(model, journal));
  return runCases(cases, reviewer, async (subject) => {
    const tokens = sumOf(subject.preview?.units ?? [], (unit) => unit.input_tokens);
    const account = await budget.admit(tokens * TYPICAL_BYTES_PER_TOKEN, settings.maxTokens);
    if (!account) return { kind: 'refused', reason: budget.message };
    return runCase(subject, { ...reviewer, modelFor: () => account.model }).finally(() => account.close());
  });
}
