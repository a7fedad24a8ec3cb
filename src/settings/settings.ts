import type { Guardrails } from '../domain/guardrails.js';
import type { ModelCatalog } from '../domain/model-catalog.js';
import type { Effort, FailOn, Mode } from '../domain/options.js';
import type { Rubric } from '../domain/rubric.js';

/** Parsed once and passed down. */
export interface Settings {
  model: string;
  maxTokens: number;
  mode: Mode;
  draftEffort: Effort;
  reviewEffort: Effort;
  /** Undefined when nobody chose: the Action then never fails, and the CLI exits with the verdict's code. */
  failOn: FailOn | undefined;
  rubric: Rubric;
  guardrails: Guardrails;
  catalog: ModelCatalog;
}

export type SettingName = 'model' | 'max-tokens' | 'mode' | 'draft-effort' | 'review-effort' | 'fail-on' | 'config';

/** A value as the user typed it. `origin` names the place for error messages, as in "the input fail-on". */
export interface Choice {
  name: SettingName;
  value: string;
  origin: string;
}
