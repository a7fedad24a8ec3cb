import type { Limits } from '../domain/guardrails.js';
import type { Effort } from '../domain/options.js';
import type { Rubric } from '../domain/rubric.js';
import type { Respondent } from './conversation.js';
import type { Background } from './prompts/change.js';
import type { RepositoryView } from './repository-view.js';
import type { SecondTier } from './second-tier.js';

/** What every unit of a run is reviewed with. */
export interface ReviewContext {
  respondent: Respondent;
  rubric: Rubric;
  mode: 'self' | 'separate';
  draftEffort: Effort;
  reviewEffort: Effort;
  limits: Limits;
  background: Background;
  /** Null for a bare diff. */
  view: RepositoryView | null;
  secondTier: SecondTier;
}
