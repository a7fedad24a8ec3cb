import type { Check } from './check.js';
import type { Guardrails } from './guardrails.js';
import type { Effort, FailOn, Mode, Strictness } from './options.js';
import type { Policy } from './policy.js';
import type { TestCommand } from './proof.js';
import type { SettingEntry } from './record.js';
import type { Rubric } from './rubric.js';

/** The settings that decide how a change is reviewed. */
export interface ReviewSettings {
  /** `off` only when no path is reviewed. `policy` has the mode of each path. */
  mode: Mode;
  /** Every rule that is on for some path. */
  rubric: Rubric;
  policy: Policy;
  checks: Check[];
  prove: TestCommand[];
  /** Holds the limits: the setting `limits.diff-bytes` is `guardrails.limits.diff_bytes`. */
  guardrails: Guardrails;
  strictness: Strictness;
  summary: boolean;
  /** A language tag, for what the model writes. */
  language: string | undefined;
  maxTokens: number;
  draftEffort: Effort;
  reviewEffort: Effort;
  failOn: FailOn | undefined;
  provenance: SettingEntry[];
}
