import type { Listed, Location } from '../domain/finding.js';
import type { ReviewRecord, Verdict } from '../domain/record.js';
import { recordOf, shortfallOf, type CaseRun } from './run-cases.js';

type Decision = 'finding' | 'note' | 'dismissed' | 'unresolved';

/** A grounded candidate and what became of it. */
export interface DecidedCandidate {
  rule_id: string;
  location: Location;
  quote: string;
  reason: string;
  /** The decision. Like `claims` below, the key is spelt as in the released JSON. */
  fate: Decision;
  /** What kept it from being a finding. */
  why: string | null;
  confidence: number | null;
  /** The author has it in plain view. */
  shown: boolean;
}

export interface MatchedCandidate extends DecidedCandidate {
  /** The index of the labelled defect that the candidate names. */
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
  claims: MatchedCandidate[];
  abstained: Record<string, boolean>;
  calls: number;
}

/** `matchOf` gets the candidates in the order of `candidatesOf`. */
export function scoredChange<Defect>(
  { subject: { id, alias }, result }: CaseRun,
  defects: readonly Defect[],
  matchOf: (candidate: DecidedCandidate, index: number) => number | null,
): ScoredChange<Defect> {
  const record = recordOf(result);
  return {
    id,
    alias,
    defects,
    verdict: record?.verdict ?? null,
    problem: shortfallOf(result),
    claims: (record ? candidatesOf(record) : []).map((candidate, index) => ({
      ...candidate,
      match: matchOf(candidate, index),
    })),
    abstained: abstentionsOf(record),
    calls: record?.usage.calls ?? 0,
  };
}

export function findingsOf(change: ScoredChange): MatchedCandidate[] {
  return change.claims.filter((candidate) => candidate.fate === 'finding');
}

/** A defect that several candidates name counts once. */
export function defectsNamed(candidates: readonly MatchedCandidate[]): number {
  return new Set(candidates.flatMap((candidate) => candidate.match ?? [])).size;
}

export function candidatesOf({ findings, notes, dismissed, unresolved }: ReviewRecord): DecidedCandidate[] {
  return [
    ...findings.map((finding) => decided(finding, 'finding', null)),
    ...notes.map((note) => decided(note, 'note', note.why)),
    ...dismissed.map((candidate) => decided(candidate, 'dismissed', candidate.why)),
    ...unresolved.map((candidate) => decided(candidate, 'unresolved', null)),
  ];
}

function decided(
  { rule_id, location, quote, reason, confidence, shown }: Listed & { shown?: boolean },
  decision: Decision,
  why: string | null,
): DecidedCandidate {
  return {
    rule_id,
    location,
    quote,
    reason,
    fate: decision,
    why,
    confidence,
    shown: shown ?? decision !== 'dismissed',
  };
}

/** For each rule that was asked, whether it abstained in any unit. */
function abstentionsOf(record: ReviewRecord | null): Record<string, boolean> {
  const abstained = new Map<string, boolean>();
  for (const { rule_id, outcome } of record?.rule_results ?? []) {
    abstained.set(rule_id, abstained.get(rule_id) === true || outcome === 'insufficient_context');
  }
  return Object.fromEntries(abstained);
}
