import type { DefectCode } from '../domain/defect-code.js';
import type { Backing, Dismissed, Listed, Location } from '../domain/finding.js';

export const CERTAINTIES = ['certain', 'likely', 'possible'] as const;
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
  /** How sure the model was when it raised this. */
  certainty?: (typeof CERTAINTIES)[number];
  /** It depends on code that its unit does not show. This is the text to search for, which may be empty. */
  lookFor?: string | null;
  /** It stands on the word of the detector or tool, and no model may dismiss it. */
  conclusive?: boolean;
  /** A detector's proof that it is wrong. */
  refuted?: string;
  triage?: Assessment;
  /** Why triage has no word on it. */
  undecided?: string;
  /** The place of the candidate that states the same root cause best. */
  duplicateOf?: Location;
  /** The places of its own duplicates. */
  alsoAt?: Location[];
  /** It was a finding of an earlier run. `gone` says why nothing is left of it. */
  earlier?: { listed: Listed; fix: string | null; gone?: string };
  /** What an earlier run decided, when it was asked exactly the same. */
  remembered?: Decision;
}

/** The facts that triage states about a candidate. */
export interface Assessment {
  truth: (typeof TRUTHS)[number];
  why: string;
  /** The rule whose bar it meets. */
  rule_id: string;
  harm: (typeof HARMS)[number];
  fix_at_once: boolean;
  fix: string | null;
}

/** What became of a candidate, and why. */
export type Decision =
  | { kind: 'finding'; fix: string | null }
  | { kind: 'note'; why: string }
  | ({ kind: 'dismissed' } & Pick<Dismissed, 'why' | 'by' | 'who'>)
  | { kind: 'unresolved'; why: string }
  | { kind: 'fixed'; why: string };

/** A candidate with its decision, under the rule that it ended with. */
export type Decided = Candidate & Decision;

export function backedBy(candidate: Candidate, backing: Backing): Candidate {
  const { backed_by } = candidate;
  return backed_by.includes(backing) ? candidate : { ...candidate, backed_by: [...backed_by, backing] };
}

export function sameLine(a: Location, b: Location): boolean {
  return a.file === b.file && a.side === b.side && a.line === b.line;
}

/** Whether a candidate says again what is already known: the same kind of defect on the same line. */
export function restates(candidate: Candidate, known: Candidate): boolean {
  const sameKind = candidate.code === null ? candidate.rule_id === known.rule_id : candidate.code === known.code;
  return sameKind && sameLine(candidate.location, known.location);
}
