import type { Description, FileChange } from '../../domain/change.js';
import type { Limits } from '../../domain/guardrails.js';
import type { Effort } from '../../domain/options.js';
import type { Policy } from '../../domain/policy.js';
import type { Rubric } from '../../domain/rubric.js';
import type { Model } from '../ports/model.js';
import type { Respondent } from './conversation.js';
import type { RepositoryView } from './repository-view.js';

/** What a model is told and allowed, the same for every unit and stage of a run. All of it is masked. */
export interface Brief extends Omit<Respondent, 'model'> {
  rubric: Rubric;
  policy: Policy;
  description: Description | null;
  /** Null for a bare diff. */
  view: RepositoryView | null;
  /** Helps a reader find their way. It changes with most pushes, so an answer is reused whatever it says. */
  surroundings: { month: string | null; files: readonly FileChange[] };
  draftEffort: Effort;
  reviewEffort: Effort;
  limits: Limits;
}

export interface Reviewer extends Brief {
  model: Model;
}

/** The size of a conversation's first request. */
export function promptBytes({ system, tools }: Brief, text: string): number {
  return Buffer.byteLength(JSON.stringify([system, tools, text]));
}
