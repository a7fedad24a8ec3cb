import type { Listed, Location } from '../domain/finding.js';
import type { ReviewRecord } from '../domain/record.js';

type Fate = 'finding' | 'note' | 'dismissed' | 'unresolved';

/** A grounded candidate and what became of it. */
export interface Claim {
  rule_id: string;
  location: Location;
  quote: string;
  reason: string;
  fate: Fate;
  /** What kept it from being a finding. */
  why: string | null;
}

export function claimsOf({ findings, notes, dismissed, unresolved }: ReviewRecord): Claim[] {
  return [
    ...findings.map((finding) => claim(finding, 'finding', null)),
    ...notes.map((note) => claim(note, 'note', note.why)),
    ...dismissed.map((candidate) => claim(candidate, 'dismissed', candidate.why)),
    ...unresolved.map((candidate) => claim(candidate, 'unresolved', null)),
  ];
}

function claim({ rule_id, location, quote, reason }: Listed, fate: Fate, why: string | null): Claim {
  return { rule_id, location, quote, reason, fate, why };
}

/** For each rule that was asked, whether it abstained in any unit. */
export function abstentionsOf(record: ReviewRecord | null): Record<string, boolean> {
  const abstained = new Map<string, boolean>();
  for (const { rule_id, outcome } of record?.rule_results ?? []) {
    abstained.set(rule_id, abstained.get(rule_id) === true || outcome === 'insufficient_context');
  }
  return Object.fromEntries(abstained);
}
