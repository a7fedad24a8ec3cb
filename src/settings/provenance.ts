import type { Check } from '../domain/check.js';
import type { SettingEntry } from '../domain/record.js';
import { clip, collapseSpace } from '../domain/text.js';
import { placeOf, type SettingsFile } from './settings-file.js';
import type { KeyPath } from './yaml.js';

export const BUILT_IN = 'built-in';

const LONGEST_VALUE = 200;

/** What only the settings file can say. The modes of its paths are left out when a choice has overruled them. */
export function fileProvenance(file: SettingsFile, checks: readonly Check[], modesApply: boolean): SettingEntry[] {
  const { ignore = [], rules = {}, paths = {}, allow = {} } = file.values;
  const entry = (path: KeyPath, value: string, name = path.join('.')): SettingEntry => ({
    name,
    value: clip(collapseSpace(value), LONGEST_VALUE),
    origin: placeOf(file, path),
  });
  const list = (path: KeyPath, patterns: readonly string[] = []) =>
    patterns.map((pattern, index) => entry([...path, index], pattern, path.join('.')));

  return [
    ...list(['ignore'], ignore),
    ...Object.entries(rules).map(([id, rule]) =>
      entry(['rules', id], typeof rule === 'string' ? rule : `${rule.severity}: ${rule.question}`),
    ),
    ...Object.entries(paths).flatMap(([pattern, { mode, rules: states = {}, instructions }]) => [
      ...(mode && modesApply ? [entry(['paths', pattern, 'mode'], mode)] : []),
      ...Object.entries(states).map(([id, state]) => entry(['paths', pattern, 'rules', id], state)),
      ...(instructions ? [entry(['paths', pattern, 'instructions'], instructions)] : []),
    ]),
    ...Object.entries(allow).flatMap(([code, patterns]) => list(['allow', code], patterns)),
    ...checks.map(({ name, run, ruleId, timeoutSeconds, format }, index) => {
      const details = [ruleId, `${timeoutSeconds} s`, format].filter(Boolean).join(', ');
      return entry(['checks', index], `${run} (${details})`, `checks.${name}`);
    }),
  ];
}
