import { z } from 'zod';
import type { DefectCode } from '../domain/defect-code.js';
import { editSchema, type Backing, type Dismissed, type Edit, type Listed, type Location } from '../domain/finding.js';
import type { Proof } from '../domain/proof.js';

export const TRUTHS = ['confirmed', 'unproven', 'pre_existing', 'refuted', 'fixed'] as const;
export const HARMS = ['exploit', 'data_loss', 'other'] as const;

/**
 * A claimed defect, from the model, a detector, a tool or an earlier run. Each step adds what it has learnt, and none
 * says what follows from that: only `decide` does.
 */
export interface Candidate extends Omit<Listed, 'fingerprint'> {
  code: DefectCode | null;
  /** A new candidate gets its own last, since triage may change its rule. */
  fingerprint?: string;
  /** It depends on code that its unit does not show. This is the text to search for, which may be empty. */
  lookFor?: string | null;
  /** It stands on the word of the detector or tool, and no model may dismiss it. */
  conclusive?: boolean;
  /** A detector's proof that it is wrong. */
  refuted?: string;
  triage?: Assessment;
  /** A test that fails on this very commit because of it. */
  proof?: Proof;
  /** What to say if it ends with no decision: why it was not placed, looked up or triaged. */
  undecided?: string;
  /** Candidates that have the same one come from one mistake. */
  cause?: string;
  /** Of those, it states the mistake best. */
  statesCause?: boolean;
  /** The place of the candidate that the author hears of instead. */
  duplicateOf?: Location;
  /** The places of its own duplicates. */
  alsoAt?: Location[];
  earlier?: EarlierFinding;
}

/** What a candidate was in an earlier run, and what a push has done to it. */
interface EarlierFinding {
  listed: Listed;
  /** The author was told of it, which is not so for a duplicate. */
  reported: boolean;
  why: string;
  edits: Edit[];
  alsoAt: Location[];
  /** The code of its line has changed since it was judged. */
  edited: boolean;
  /** The test that once proved it, if that is still at hand. */
  proof?: Proof | null;
  /** That test passes on this commit. */
  testPasses?: boolean;
  /** Why nothing is left of it. */
  gone?: string;
}

/** The facts that triage states about a candidate. */
export const assessmentSchema = z.object({
  truth: z.enum(TRUTHS),
  why: z.string(),
  /** The rule whose bar it meets. */
  rule_id: z.string(),
  harm: z.enum(HARMS),
  confidence: z.number(),
  edits: z.array(editSchema).default([]),
});
export type Assessment = z.infer<typeof assessmentSchema>;

/** What became of a candidate, and why. */
export type Decision =
  | { kind: 'finding'; why: string; edits: Edit[] }
  | { kind: 'note'; why: string; shown: boolean }
  | ({ kind: 'dismissed' } & Pick<Dismissed, 'why' | 'by' | 'who'>)
  | { kind: 'unresolved'; why: string }
  | { kind: 'fixed'; why: string };

/** A candidate with its decision, under the rule that it ended with. */
export type Decided = Candidate & Decision;

export function backedBy(candidate: Candidate, backing: Backing): Candidate {
  const { backed_by } = candidate;
  return backed_by.includes(backing) ? candidate : { ...candidate, backed_by: [...backed_by, backing] };
}

/** A later reading knows what the author has done since, but a proof is of the fix that it was run with. */
export function proposedEdits({ earlier, triage }: Candidate): Edit[] {
  const isNewer = triage?.truth === 'confirmed' && triage.edits.length > 0 && !earlier?.proof;
  return (isNewer ? triage : (earlier ?? triage))?.edits ?? [];
}

export function withProof(candidate: Candidate, proof: Proof | null | undefined): Candidate {
  return proof ? { ...backedBy(candidate, 'test'), proof } : candidate;
}

export function sameLine(a: Location, b: Location): boolean {
  return a.file === b.file && a.side === b.side && a.line === b.line;
}
