import type { Check } from '../../domain/check.js';
import type { Rubric } from '../../domain/rubric.js';
import { placeOf, refusal, type SettingsFile } from '../file/settings-file.js';
import { advise, shown } from '../values.js';
import { rulesNamed } from './rubric.js';

const DEFAULT_RULE = 'R14';
const DEFAULT_TIMEOUT_SECONDS = 600;

/** A later file's check replaces an earlier file's of the same name. */
export function teamChecks(files: readonly SettingsFile[], rubric: Rubric): { check: Check; origin: string }[] {
  const written = files.flatMap((file) =>
    (file.values.checks ?? []).map(({ name, ...rest }, index, checks) => {
      if (checks.findIndex((other) => other.name === name) < index)
        throw refusal(
          file,
          ['checks', index, 'name'],
          `An earlier check is named ${shown(name)}. Choose another name.`,
        );
      return [name, { ...rest, file, at: ['checks', index] }] as const;
    }),
  );
  return [...new Map(written)].map(([name, { run, timeout, rule = DEFAULT_RULE, format, file, at }]) => {
    const ruleId = rulesNamed(rule, rubric)[0]?.id;
    if (ruleId === undefined) {
      const message = `The check could fail nothing, since the rule ${shown(rule)} is off or unknown. Give it a rule.`;
      const ids = rubric.map(({ id }) => id);
      throw refusal(file, [...at, 'rule'], `${message} ${advise(rule, ids)}`);
    }
    const declaredAt = file.citedAt ?? { file: file.name, line: file.lineOf(at) };
    const check = { name, run, timeoutSeconds: timeout ?? DEFAULT_TIMEOUT_SECONDS, ruleId, format, declaredAt };
    return { check, origin: placeOf(file, at) };
  });
}
