import type { Limits } from '../domain/guardrails.js';
import type { Effort } from '../domain/options.js';
import { scopeOfFile } from '../domain/policy.js';
import type { Rubric } from '../domain/rubric.js';
import type { Respondent } from './ask/conversation.js';
import type { Background } from './ask/prompt.js';
import type { RepositoryView } from './ask/repository-view.js';
import type { Claim } from './claim.js';
import type { Memory } from './memory/memory.js';
import type { Unit } from './plan/pack.js';
import type { SecondTier } from './second-tier.js';

/** What every unit of a run is reviewed with. */
export interface ReviewContext {
  respondent: Respondent;
  rubric: Rubric;
  draftEffort: Effort;
  reviewEffort: Effort;
  limits: Limits;
  background: Background;
  /** Null for a bare diff. */
  view: RepositoryView | null;
  secondTier: SecondTier;
  memory: Memory;
  /** Findings of earlier runs whose lines are still in the change. */
  standing: Claim[];
}

export interface UnitScope {
  mode: 'self' | 'separate';
  rulesOff: string[];
}

/** The files of a unit agree in these, so the first speaks for all. */
export function scopeOfUnit({ files: [first] }: Unit, { background }: Pick<ReviewContext, 'background'>): UnitScope {
  const scope = first && scopeOfFile(background.policy, first);
  return { mode: scope?.mode === 'separate' ? 'separate' : 'self', rulesOff: scope?.rulesOff ?? [] };
}
