import type { ModelCatalog } from '../domain/model-catalog.js';
import type { Mode } from '../domain/options.js';
import type { ReviewSettings } from '../domain/review-settings.js';
import type { SettingFields, SettingName } from './table.js';

/** The rows of the table, and what follows from them and from the team's files. Parsed once and passed down. */
export interface Settings extends ReviewSettings, Omit<SettingFields, keyof ReviewSettings> {
  /** The mode of a path that the settings file gives none of its own. */
  defaultMode: Mode;
  catalog: ModelCatalog;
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
  /** The folder from which `shownAs` and the paths in that file's `extends` start. */
  from?: string;
}
