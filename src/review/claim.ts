import { z } from 'zod';
import { DEFECT_CODES } from '../domain/defect-code.js';
import { listedSchema, dismissedSchema, findingSchema, type Backing, type Location } from '../domain/finding.js';

export const CERTAINTIES = ['certain', 'likely', 'possible'] as const;

/** A candidate on its way through the review. It gets its fingerprint last, since triage may change its rule. */
const claimSchema = listedSchema.omit({ fingerprint: true }).extend({
  code: z.enum(DEFECT_CODES).nullable(),
  certainty: z.enum(CERTAINTIES),
  /** Set when the claim depends on code that the unit does not show: the text to search for, which may be empty. */
  lookFor: z.string().nullable(),
  /** Set for a finding of an earlier run, which only proof of a fix can end. */
  earlier: findingSchema.pick({ fingerprint: true, fix: true }).optional(),
});
export type Claim = z.infer<typeof claimSchema>;

const ruled = z.object({ claim: claimSchema });
const explained = ruled.extend({ why: z.string() });

/** What became of a claim. */
export const rulingSchema = z.discriminatedUnion('fate', [
  ruled.extend({ fate: z.literal('finding'), fix: findingSchema.shape.fix, also_at: findingSchema.shape.also_at }),
  explained.extend({ fate: z.literal('note') }),
  explained.extend({ fate: z.literal('dismissed'), by: dismissedSchema.shape.by }),
  explained.extend({ fate: z.literal('unresolved') }),
  explained.extend({ fate: z.literal('fixed') }),
]);
export type Ruling = z.infer<typeof rulingSchema>;
export type FindingRuling = Extract<Ruling, { fate: 'finding' }>;

/** A finding that needs no triage. */
export function upheld(claim: Claim): FindingRuling {
  return { claim, fate: 'finding', fix: claim.earlier?.fix ?? null, also_at: [] };
}

export function ruledOut(claim: Claim, why = `${claim.rule_id} is off for this path.`): Ruling {
  return { claim, fate: 'dismissed', by: 'settings', why };
}

export function backedBy(claim: Claim, backing: Backing): Claim {
  return claim.backed_by.includes(backing) ? claim : { ...claim, backed_by: [...claim.backed_by, backing] };
}

export function sameLine(a: Location, b: Location): boolean {
  return a.file === b.file && a.side === b.side && a.line === b.line;
}

/** Whether a claim says again what is already known: the same kind of defect on the same line. */
export function restates(claim: Claim, known: Claim): boolean {
  const sameKind = claim.code === null ? claim.rule_id === known.rule_id : claim.code === known.code;
  return sameKind && sameLine(claim.location, known.location);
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
