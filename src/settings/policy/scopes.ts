import { DEFECT_CODES } from '../../domain/defect-code.js';
import type { Mode } from '../../domain/options.js';
import type { Policy } from '../../domain/policy.js';
import type { SettingsFile } from '../file/settings-file.js';
import { pathPattern, patternList } from '../globs.js';
import type { Settings } from '../settings.js';
import type { Marks } from './attributes.js';
import type { TeamRules } from './rubric.js';

/** The mode of paths that have none of their own. When `binding`, it is the mode of every path. */
export interface ModeInForce {
  mode: Mode;
  binding: boolean;
}

/** The entries of `paths` in all the files, in rising order. */
export function pathEntries(files: readonly SettingsFile[]) {
  return files.flatMap((file) =>
    Object.entries(file.values.paths ?? {})
      .map(([pattern, scope]) => ({ file, pattern, scope, at: ['paths', pattern] }))
      // An object lists a key such as `2024` first, whatever its place in the file.
      .sort((a, b) => file.lineOf(a.at) - file.lineOf(b.at)),
  );
}

export function teamScopes(
  files: readonly SettingsFile[],
  { rubric, off, idsOf }: TeamRules,
  { mode, binding, gateIsChosen }: ModeInForce & { gateIsChosen: boolean },
  { ignore = [], include = [], failOn }: Pick<Settings, 'ignore' | 'include' | 'failOn'>,
  marksOf: (path: string) => Marks,
): Policy['scopeOf'] {
  const [isIgnored, isIncluded] = [patternList(ignore), patternList(include)];
  const exemptions = DEFECT_CODES.map((code) => ({
    code,
    matches: patternList(files.flatMap(({ values }) => values.allow?.[code] ?? [])),
  }));
  const entries = pathEntries(files).map(({ file, pattern, scope, at }) => ({
    ...scope,
    matches: pathPattern(pattern),
    states: Object.entries(scope.rules ?? {}).flatMap(([name, state]) =>
      idsOf(name, file, [...at, 'rules', name]).map((id) => [id, state] as const),
    ),
  }));

  return (path) => {
    const here = entries.filter(({ matches }) => matches(path));
    const states = new Map(here.flatMap((entry) => entry.states));
    const { generated, vendored } = marksOf(path);
    const ignored = isIgnored(path) ? 'ignored by the settings' : generated ? 'generated' : null;
    return {
      ignored: isIncluded(path) ? null : ignored,
      included: isIncluded(path) || generated === false || vendored === false,
      mode: binding ? mode : (here.findLast((entry) => entry.mode)?.mode ?? mode),
      failOn: gateIsChosen ? failOn : (here.findLast((entry) => entry['fail-on'])?.['fail-on'] ?? failOn),
      rulesOff: rubric.map(({ id }) => id).filter((id) => (states.has(id) ? states.get(id) === 'off' : off.has(id))),
      allowed: exemptions.filter(({ matches }) => matches(path)).map(({ code }) => code),
      instructions: here.flatMap((entry) => entry.instructions ?? []),
    };
  };
}

/** The mode of a run as a whole: `off` only when no path is reviewed. */
export function overallMode(files: readonly SettingsFile[], { mode, binding }: ModeInForce): Mode {
  if (binding || mode !== 'off') return mode;
  const modes = pathEntries(files).map(({ scope }) => scope.mode);
  return (['self', 'separate'] as const).find((reviewing) => modes.includes(reviewing)) ?? 'off';
}

/** Whether choosing `mode` on top of `settings` would leave some path with less review than it has now. */
export function weakensReview(mode: Mode, settings: Pick<Settings, 'mode' | 'defaultMode'>): boolean {
  return mode === 'off' ? settings.mode !== 'off' : mode === 'self' && settings.defaultMode === 'separate';
}
