import type { Check } from '../../domain/check.js';
import type { Rubric } from '../../domain/rubric.js';
import { refusal, type SettingsFile } from '../file/settings-file.js';
import { advise, shown } from '../values.js';

const DEFAULT_RULE = 'R14';
const DEFAULT_TIMEOUT_SECONDS = 600;

export function teamChecks(file: SettingsFile, rubric: Rubric): Check[] {
  const ids = rubric.map(({ id }) => id);
  const { checks = [] } = file.values;
  return checks.map(({ name, run, timeout = DEFAULT_TIMEOUT_SECONDS, rule = DEFAULT_RULE, format }, index) => {
    if (checks.findIndex((other) => other.name === name) < index)
      throw refusal(file, ['checks', index, 'name'], `An earlier check is named ${shown(name)}. Choose another name.`);
    if (!ids.includes(rule)) {
      const message = `The check could fail nothing, since the rule ${shown(rule)} is off or unknown. Give it a rule.`;
      throw refusal(file, ['checks', index, 'rule'], `${message} ${advise(rule, ids)}`);
    }
    const declaredAt = { file: file.name, line: file.lineOf(['checks', index]) };
    return { name, run, timeoutSeconds: timeout, ruleId: rule, format, declaredAt };
  });
}
