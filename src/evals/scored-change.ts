import type { Verdict } from '../domain/record.js';
import { abstentionsOf, claimsOf, type Claim } from './claims.js';
import { recordOf, shortfallOf, type CaseRun } from './run-cases.js';

export interface MatchedClaim extends Claim {
  /** The index of the labelled defect that the claim names. */
  match: number | null;
}

/** A review beside its labels: all that scoring needs, wherever the labels came from. */
export interface ScoredChange<Defect = unknown> {
  id: string;
  alias: string;
  /** Empty for a clean change. */
  defects: readonly Defect[];
  /** Null when there is no record. */
  verdict: Verdict | null;
  /** Why the change lacks a complete review or a judgement. */
  problem: string | null;
  claims: MatchedClaim[];
  abstained: Record<string, boolean>;
}

/** `matchOf` gets the claims in the order of `claimsOf`. */
export function scoredChange<Defect>(
  { subject: { id, alias }, result }: CaseRun,
  defects: readonly Defect[],
  matchOf: (claim: Claim, index: number) => number | null,
): ScoredChange<Defect> {
  const record = recordOf(result);
  return {
    id,
    alias,
    defects,
    verdict: record?.verdict ?? null,
    problem: shortfallOf(result),
    claims: (record ? claimsOf(record) : []).map((claim, index) => ({ ...claim, match: matchOf(claim, index) })),
    abstained: abstentionsOf(record),
  };
}

export function findingsOf(change: ScoredChange): MatchedClaim[] {
  return change.claims.filter((claim) => claim.fate === 'finding');
}

/** A defect that several claims name counts once. */
export function defectsNamed(claims: readonly MatchedClaim[]): number {
  return new Set(claims.flatMap((claim) => claim.match ?? [])).size;
}
