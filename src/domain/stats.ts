import type { Dismissed } from './finding.js';
import type { ReviewRecord, Verdict } from './record.js';
import { NO_TOKENS, type Tokens, type Totals } from './usage.js';

export interface RuleStats {
  /** Counted once, in the run that first reported them. */
  findings: number;
  /** Times that a later run reported one of them again. */
  still_open: number;
  notes: number;
  abstentions: number;
  dismissed: Record<Dismissed['by'], number>;
}

/** Sums of what is known. Each is a lower bound while the count of calls that are missing from it is above zero. */
export interface Spending extends Tokens {
  calls: number;
  /** Missing from the tokens. */
  unreported_calls: number;
  known_dollars: number;
  /** Missing from the dollars. */
  unpriced_calls: number;
}

export interface Stats {
  reviews: number;
  incomplete: number;
  accepted: number;
  verdicts: Record<Verdict, number>;
  rules: Record<string, RuleStats>;
  /** Dismissals by login. */
  maintainers: Record<string, number>;
  total: Spending;
  stages: Record<string, Spending>;
  models: Record<string, Spending>;
}

/** Bounds the memory. Only a dismissal that returns after this many others is counted twice. */
const REMEMBERED_DISMISSALS = 10_000;

const SUMMED = [
  'calls',
  'unreported_calls',
  'input_tokens',
  'output_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
] as const;

/** Sums records as they come, keeping none of them. */
export class StatsTally {
  private readonly counts = { reviews: 0, incomplete: 0, accepted: 0 };
  private readonly verdicts = { APPROVE: 0, REQUEST_CHANGES: 0, BLOCK: 0, SKIPPED: 0 };
  private readonly rules = new Map<string, RuleStats>();
  private readonly maintainers = new Map<string, number>();
  private readonly total = noSpending();
  private readonly stages = new Map<string, Spending>();
  private readonly models = new Map<string, Spending>();
  private readonly dismissals = new Set<string>();

  add(record: ReviewRecord): void {
    this.counts.reviews += 1;
    if (!record.complete) this.counts.incomplete += 1;
    if (record.gate.accepted) this.counts.accepted += 1;
    this.verdicts[record.verdict] += 1;
    this.addOutcomes(record);
    this.addUsage(record);
  }

  get stats(): Stats {
    return {
      ...this.counts,
      verdicts: this.verdicts,
      rules: Object.fromEntries(this.rules),
      maintainers: Object.fromEntries(this.maintainers),
      total: this.total,
      stages: Object.fromEntries(this.stages),
      models: Object.fromEntries(this.models),
    };
  }

  private addOutcomes({ rubric, units, findings, notes, rule_results, dismissed }: ReviewRecord): void {
    const rule = (id: string) => entryOf(this.rules, id, noOutcomes);
    // A reused unit only repeats what an earlier record says.
    const reused = new Set(units.filter((unit) => unit.reused).map(({ id }) => id));
    const fresh = ({ unit }: { unit: string }) => !reused.has(unit);

    for (const { id } of rubric) rule(id);
    for (const { rule_id, history } of findings) rule(rule_id)[history === 'open' ? 'still_open' : 'findings'] += 1;
    for (const { rule_id } of notes.filter(fresh)) rule(rule_id).notes += 1;
    for (const { rule_id, outcome } of rule_results.filter(fresh)) {
      if (outcome === 'insufficient_context') rule(rule_id).abstentions += 1;
    }
    for (const dismissal of dismissed) {
      const { rule_id, by, who } = dismissal;
      if (by === 'maintainer' ? !this.isFirstSight(dismissal) : !fresh(dismissal)) continue;
      rule(rule_id).dismissed[by] += 1;
      if (who !== null) this.maintainers.set(who, (this.maintainers.get(who) ?? 0) + 1);
    }
  }

  /** A maintainer's dismissal is in every later record of its pull request. */
  private isFirstSight({ fingerprint, who }: Dismissed): boolean {
    const key = JSON.stringify([fingerprint, who]);
    const known = this.dismissals.delete(key);
    this.dismissals.add(key);
    if (this.dismissals.size > REMEMBERED_DISMISSALS) {
      const [oldest = key] = this.dismissals;
      this.dismissals.delete(oldest);
    }
    return !known;
  }

  /** Stage by stage, since one call without a price makes the whole record's dollars null. */
  private addUsage({ usage, model, provider }: ReviewRecord): void {
    for (const [stage, totals] of Object.entries(usage.stages)) {
      spend(this.total, totals);
      spend(entryOf(this.stages, stage, noSpending), totals);
      spend(entryOf(this.models, model ?? provider ?? 'unknown', noSpending), totals);
    }
  }
}

function spend(spending: Spending, totals: Totals): void {
  for (const key of SUMMED) spending[key] += totals[key];
  spending.known_dollars = Math.round((spending.known_dollars + (totals.dollars ?? 0)) * 1e6) / 1e6;
  spending.unpriced_calls += totals.dollars === null ? totals.calls : totals.unreported_calls;
}

function entryOf<T>(entries: Map<string, T>, key: string, create: () => T): T {
  const entry = entries.get(key) ?? create();
  entries.set(key, entry);
  return entry;
}

function noOutcomes(): RuleStats {
  const dismissed = { detector: 0, triage: 0, settings: 0, maintainer: 0 };
  return { findings: 0, still_open: 0, notes: 0, abstentions: 0, dismissed };
}

function noSpending(): Spending {
  return { calls: 0, unreported_calls: 0, ...NO_TOKENS, known_dollars: 0, unpriced_calls: 0 };
}
