import { z } from 'zod';

const count = z.int().nonnegative();

/** `input_tokens` leaves out what was read from or written to the cache. */
export const tokensSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_tokens: count,
  cache_write_tokens: count,
});
export type Tokens = z.infer<typeof tokensSchema>;

export const NO_TOKENS: Tokens = { input_tokens: 0, output_tokens: 0, cache_read_tokens: 0, cache_write_tokens: 0 };

type Stage = 'find' | 'triage' | 'merge' | 'prove';

/** One call to a model. What was not reported, or has no known price, is null: unknown, not free. */
export interface Call {
  tokens: Tokens | null;
  dollars: number | null;
}

export type StagedCall = Call & { stage: Stage };

export function inStage(stage: Stage, calls: readonly Call[]): StagedCall[] {
  return calls.map((call) => ({ ...call, stage }));
}

const totalsSchema = tokensSchema.extend({
  calls: count,
  /** Calls whose tokens are unknown and so are missing from the counts. */
  unreported_calls: count,
  dollars: z.number().nonnegative().nullable(),
});
export type Totals = z.infer<typeof totalsSchema>;

export const usageSchema = totalsSchema.extend({ stages: z.record(z.string(), totalsSchema) });
export type Usage = z.infer<typeof usageSchema>;

export function totalUsage(calls: readonly StagedCall[]): Usage {
  const stages = [...new Set(calls.map((call) => call.stage))].sort();
  return {
    ...total(calls),
    stages: Object.fromEntries(stages.map((stage) => [stage, total(calls.filter((call) => call.stage === stage))])),
  };
}

function total(calls: readonly Call[]): Totals {
  const of = (amount: (call: Call) => number | null | undefined) => sum(calls.map((call) => amount(call) ?? 0));
  return {
    calls: calls.length,
    unreported_calls: calls.filter((call) => call.tokens === null).length,
    input_tokens: of((call) => call.tokens?.input_tokens),
    output_tokens: of((call) => call.tokens?.output_tokens),
    cache_read_tokens: of((call) => call.tokens?.cache_read_tokens),
    cache_write_tokens: of((call) => call.tokens?.cache_write_tokens),
    dollars: calls.some((call) => call.dollars === null) ? null : Number(of((call) => call.dollars).toFixed(6)),
  };
}

export function addUsage(a: Usage, b: Usage): Usage {
  const stages = { ...a.stages };
  for (const [stage, totals] of Object.entries(b.stages))
    stages[stage] = stages[stage] ? addTotals(stages[stage], totals) : totals;
  return { ...addTotals(a, b), stages };
}

function addTotals(a: Totals, b: Totals): Totals {
  return {
    calls: a.calls + b.calls,
    unreported_calls: a.unreported_calls + b.unreported_calls,
    input_tokens: a.input_tokens + b.input_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cache_read_tokens: a.cache_read_tokens + b.cache_read_tokens,
    cache_write_tokens: a.cache_write_tokens + b.cache_write_tokens,
    dollars: a.dollars === null || b.dollars === null ? null : a.dollars + b.dollars,
  };
}

export function sum(amounts: readonly number[]): number {
  return amounts.reduce((total, amount) => total + amount, 0);
}
