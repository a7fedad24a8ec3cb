import type { Check } from '../domain/check.js';
import type { Guardrails } from '../domain/guardrails.js';
import type { ModelCatalog } from '../domain/model-catalog.js';
import type { Effort, Mode } from '../domain/options.js';
import type { Policy } from '../domain/policy.js';
import type { SettingEntry } from '../domain/record.js';
import type { Rubric } from '../domain/rubric.js';
import type { SettingFields, SettingName } from './table.js';

/** The rows of the table, and what follows from them and from the team's files. Parsed once and passed down. */
export interface Settings extends SettingFields {
  /** `off` only when no path is reviewed. `policy` has the mode of each path. */
  mode: Mode;
  /** The mode of a path that the settings file gives none of its own. */
  defaultMode: Mode;
  reviewEffort: Effort;
  /** Every rule that is on for some path. */
  rubric: Rubric;
  policy: Policy;
  checks: Check[];
  /** Holds the table's limits: `limits.diff-bytes` is `guardrails.limits.diff_bytes`. */
  guardrails: Guardrails;
  catalog: ModelCatalog;
  provenance: SettingEntry[];
}

/** The origin of a value that nobody set. */
export const BUILT_IN = 'built-in';

/** A value as the user typed it. `origin` names the place for provenance and errors, as in "the input fail-on". */
export interface Choice {
  /** `config` is the path of a settings file or a rubric. */
  name: SettingName | 'config';
  value: string;
  origin: string;
  /** What to call the file that `config` names, since a record holds no absolute path. */
  shownAs?: string;
}
