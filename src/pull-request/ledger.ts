import { z } from 'zod';
import { compareText } from '../domain/text.js';

/** Older runs are summed up, so that the ledger stays small. */
const LISTED_RUNS = 40;

const dollars = z.number().nonnegative();

/** What a pull request has cost. Each run has one entry, so ledgers join in any order and count nothing twice. */
export const ledgerSchema = z.object({
  /** The sum of all runs up to the id `until`. */
  earlier: z.object({ until: z.string(), dollars }),
  /** By id, which starts with the time. */
  runs: z.array(z.tuple([z.string(), dollars])),
});
export type Ledger = z.infer<typeof ledgerSchema>;

/** For a sum that names no runs. */
export function ledgerOf(dollars: number): Ledger {
  return { earlier: { until: '', dollars }, runs: [] };
}

export function totalOf({ earlier, runs }: Ledger): number {
  return runs.reduce((sum, [, dollars]) => sum + dollars, earlier.dollars);
}

export function joinLedgers(...ledgers: Ledger[]): Ledger {
  const [earlier = ledgerOf(0).earlier] = ledgers
    .map((ledger) => ledger.earlier)
    .sort((a, b) => compareText(b.until, a.until) || b.dollars - a.dollars);
  // A run may report again after it has spent more, and its largest entry is the one that stays.
  const entries = ledgers.flatMap(({ runs }) => runs).sort(([a, x], [b, y]) => compareText(a, b) || x - y);
  const runs = [...new Map(entries)].filter(([id]) => id > earlier.until);
  const old = runs.splice(0, Math.max(0, runs.length - LISTED_RUNS));
  return { earlier: { until: old.at(-1)?.[0] ?? earlier.until, dollars: totalOf({ earlier, runs: old }) }, runs };
}

/** Whether `ledger` has all that `other` has. */
export function covers(ledger: Ledger, other: Ledger): boolean {
  return totalOf(joinLedgers(ledger, other)) <= totalOf(ledger);
}
