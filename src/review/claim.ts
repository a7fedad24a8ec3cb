import type { DefectCode } from '../domain/defect-code.js';
import type { Candidate, Dismissed, Finding, Location, Note } from '../domain/finding.js';

export const CERTAINTIES = ['certain', 'likely', 'possible'] as const;

/** A candidate on its way through the review. It gets its fingerprint last, since triage may change its rule. */
export interface Claim extends Omit<Candidate, 'fingerprint'> {
  code: DefectCode | null;
  certainty: (typeof CERTAINTIES)[number];
  /** Set when the claim depends on code that the unit does not show: the text to search for, which may be empty. */
  lookFor: string | null;
}

/** What became of a claim. */
export type Ruling = { claim: Claim } & (
  | ({ fate: 'finding' } & Pick<Finding, 'fix' | 'also_at'>)
  | ({ fate: 'note' } & Pick<Note, 'why'>)
  | ({ fate: 'dismissed' } & Pick<Dismissed, 'why' | 'by'>)
  | { fate: 'unresolved'; why: string }
);

export type FindingRuling = Extract<Ruling, { fate: 'finding' }>;

export function backedBy(claim: Claim, backing: Claim['backed_by'][number]): Claim {
  return claim.backed_by.includes(backing) ? claim : { ...claim, backed_by: [...claim.backed_by, backing] };
}

export function sameLine(a: Location, b: Location): boolean {
  return a.file === b.file && a.side === b.side && a.line === b.line;
}

export function dismissAsDuplicate(claim: Claim, original: Claim): Ruling {
  const { file, line } = original.location;
  return { claim, fate: 'dismissed', by: 'triage', why: `It has the same root cause as ${file}:${line}.` };
}

/** Lists on the finding the other places where its root cause shows. */
export function withDuplicates(finding: FindingRuling, duplicates: readonly Ruling[]): FindingRuling {
  const places = [finding, ...duplicates].flatMap((ruling) => [
    ruling.claim.location,
    ...(ruling.fate === 'finding' ? ruling.also_at : []),
  ]);
  const distinct = places.filter((place, index) => places.findIndex((other) => sameLine(place, other)) === index);
  return { ...finding, also_at: distinct.slice(1) };
}
