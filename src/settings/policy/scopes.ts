import { DEFECT_CODES } from '../../domain/defect-code.js';
import type { Mode } from '../../domain/options.js';
import type { Policy } from '../../domain/policy.js';
import type { Rubric } from '../../domain/rubric.js';
import type { SettingsFile } from '../file/settings-file.js';
import { pathPattern, patternList } from '../globs.js';
import type { Settings } from '../settings.js';
import type { Marks } from './attributes.js';

/** The mode of paths that have none of their own. When `binding`, it is the mode of every path. */
export interface ModeInForce {
  mode: Mode;
  binding: boolean;
}

export function teamScopes(
  file: SettingsFile,
  rubric: Rubric,
  { mode, binding }: ModeInForce,
  { ignore = [], include = [] }: Pick<Settings, 'ignore' | 'include'>,
  marksOf: (path: string) => Marks,
): Policy['scopeOf'] {
  const { rules = {}, paths = {}, allow = {} } = file.values;
  const [isIgnored, isIncluded] = [patternList(ignore), patternList(include)];
  const exemptions = DEFECT_CODES.map((code) => ({ code, matches: patternList(allow[code] ?? []) }));
  // An object lists a key such as `2024` first, whatever its place in the file.
  const entries = Object.entries(paths)
    .map(([pattern, scope]) => ({ ...scope, matches: pathPattern(pattern), line: file.lineOf(['paths', pattern]) }))
    .sort((a, b) => a.line - b.line);

  return (path) => {
    const here = entries.filter(({ matches }) => matches(path));
    const states = new Map(
      [rules, ...here.map((entry) => entry.rules ?? {})].flatMap((set) => Object.entries<unknown>(set)),
    );
    const { generated, vendored } = marksOf(path);
    const ignored = isIgnored(path) ? 'ignored by the settings' : generated ? 'generated' : null;
    return {
      ignored: isIncluded(path) ? null : ignored,
      included: isIncluded(path) || generated === false || vendored === false,
      mode: binding ? mode : (here.findLast((entry) => entry.mode)?.mode ?? mode),
      rulesOff: rubric.map(({ id }) => id).filter((id) => states.get(id) === 'off'),
      allowed: exemptions.filter(({ matches }) => matches(path)).map(({ code }) => code),
      instructions: here.flatMap((entry) => entry.instructions ?? []),
    };
  };
}

/** The mode of a run as a whole: `off` only when no path is reviewed. */
export function overallMode(file: SettingsFile, { mode, binding }: ModeInForce): Mode {
  if (binding || mode !== 'off') return mode;
  const modes = Object.values(file.values.paths ?? {}).map((scope) => scope.mode);
  return (['self', 'separate'] as const).find((reviewing) => modes.includes(reviewing)) ?? 'off';
}

/** Whether choosing `mode` on top of `settings` would leave some path with less review than it has now. */
export function weakensReview(mode: Mode, settings: Pick<Settings, 'mode' | 'defaultMode'>): boolean {
  return mode === 'off' ? settings.mode !== 'off' : mode === 'self' && settings.defaultMode === 'separate';
}
