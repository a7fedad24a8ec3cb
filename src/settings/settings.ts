import type { Check } from '../domain/check.js';
import type { Guardrails } from '../domain/guardrails.js';
import type { ModelCatalog } from '../domain/model-catalog.js';
import type { Effort, FailOn, Mode, Provider } from '../domain/options.js';
import type { Policy } from '../domain/policy.js';
import type { SettingEntry } from '../domain/record.js';
import type { Rubric } from '../domain/rubric.js';

/** Parsed once and passed down. */
export interface Settings {
  provider: Provider;
  model: string;
  maxTokens: number;
  /** `off` only when no path is reviewed. `policy` has the mode of each path. */
  mode: Mode;
  /** The mode of a path that the settings file gives none of its own. */
  defaultMode: Mode;
  draftEffort: Effort;
  reviewEffort: Effort;
  /** Undefined when nobody chose: the Action then never fails, and the CLI exits with the verdict's code. */
  failOn: FailOn | undefined;
  /** Dollars for one run, and for all runs on one pull request. */
  maxCost: number;
  maxPrCost: number;
  /** Takes the place of `maxCost` for a model with no known price. */
  maxRunTokens: number;
  /** The most inline comments that one run posts. */
  maxInline: number;
  /** Whether a pull request's own author may weaken its review, given write permission. */
  authorOverrides: boolean;
  /** Every rule that is on for some path. */
  rubric: Rubric;
  policy: Policy;
  checks: Check[];
  guardrails: Guardrails;
  catalog: ModelCatalog;
  provenance: SettingEntry[];
}

export type SettingName =
  | 'provider'
  | 'model'
  | 'max-tokens'
  | 'mode'
  | 'draft-effort'
  | 'review-effort'
  | 'fail-on'
  | 'max-cost'
  | 'max-pr-cost'
  | 'max-run-tokens'
  | 'max-inline'
  | 'config';

/** A value as the user typed it. `origin` names the place for provenance and errors, as in "the input fail-on". */
export interface Choice {
  name: SettingName;
  value: string;
  origin: string;
}
