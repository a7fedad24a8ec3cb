import { lineAt, type FileChange } from '../domain/change.js';
import type { Lookup } from '../domain/record.js';
import type { StagedCall } from '../domain/usage.js';
import type { Setback } from './ask/conversation.js';
import type { Candidate } from './candidate.js';

/** Related changed files that are reviewed together. A file too large for one unit is cut into units of its own. */
export interface Unit {
  id: string;
  files: FileChange[];
  /** Its files agree in these two. */
  mode: 'self' | 'separate';
  rulesOff: string[];
}

/** The finder's word on one rule. Whether the rule fails is for the candidates to settle. */
export type RuleAnswer =
  { kind: 'answered' } | { kind: 'abstained'; missing: string } | { kind: 'error'; message: string };

/** What asking about a unit has brought so far. */
export interface UnitReview {
  unit: Unit;
  /** An earlier run's answer still held, so no model was asked. */
  reused: boolean;
  /** By rule id. Empty when the unit got no usable answer, and `setback` then says why. */
  rules: Map<string, RuleAnswer>;
  /** Those that the model raised, and those that were known on the unit's lines. */
  candidates: Candidate[];
  /** The finder's few sentences on the change. Empty if it gave none. */
  summary: string;
  lookups: Lookup[];
  calls: StagedCall[];
  setback: Setback | null;
  /** How the provider weakened the answer. They last for as long as the answer is used. */
  warnings?: string[];
}

export function pathsOf({ files }: Pick<Unit, 'files'>): string[] {
  return files.map(({ path }) => path);
}

/** The unit that shows a candidate's line. One outside the diff goes with the first, since any part may be its cause. */
export function unitFor({ location, placement, earlier }: Candidate, units: readonly Unit[]): Unit | undefined {
  const { file, side, line } = location;
  if (earlier?.gone !== undefined) return undefined;
  if (placement === 'file') return units[0];
  return units.find(({ files }) => files.some((part) => part.path === file && lineAt(part, side, line)));
}

/** Undefined for a rule that the unit was not asked about. */
export function answerTo(ruleId: string, review: UnitReview | undefined): RuleAnswer | undefined {
  if (!review || review.unit.rulesOff.includes(ruleId)) return undefined;
  return review.rules.get(ruleId) ?? { kind: 'error', message: review.setback?.message ?? 'No answer came.' };
}
