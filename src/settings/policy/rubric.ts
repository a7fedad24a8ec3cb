import { statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { rubricSchema, type Rubric, type Rule } from '../../domain/rubric.js';
import { readJsonFile } from '../config-file.js';
import { refusal, type SettingsFile } from '../file/settings-file.js';
import type { KeyPath } from '../file/yaml.js';
import { advise } from '../values.js';

const rubricFileSchema = z.preprocess(
  (value) => (Array.isArray(value) ? { rules: value } : value),
  z.object({ rules: rubricSchema }),
);

/** `place` is a rubric file, or a folder that holds `review_rules.json`. */
export function readRubric(place: string): Rubric {
  const isFolder = statSync(place, { throwIfNoEntry: false })?.isDirectory();
  return readJsonFile(isFolder ? path.join(place, 'review_rules.json') : place, rubricFileSchema).rules;
}

/** The rubric with a team's changes: every rule that is on for some path. */
export function teamRubric(given: Rubric, file: SettingsFile): Rubric {
  const { rules: changes = {}, paths = {} } = file.values;
  const rules = new Map(given.map((rule) => [rule.id, rule]));
  const ruleAt = (id: string, path: KeyPath): Rule => {
    const rule = rules.get(id);
    if (!rule) throw refusal(file, path, `There is no such rule. ${advise(id, [...rules.keys()])}`);
    return rule;
  };

  for (const [id, change] of Object.entries(changes)) {
    if (typeof change === 'string') {
      const rule = ruleAt(id, ['rules', id]);
      if (change !== 'off') rules.set(id, { ...rule, severity_if_unjustified: change });
      continue;
    }
    const twin = [...rules.keys()].find((other) => other !== id && other.toLowerCase() === id.toLowerCase());
    if (twin) throw refusal(file, ['rules', id], `This id differs from ${twin} only in case. Choose another.`);
    const { category, question, checks = [], 'flag-when': flag_when, severity } = change;
    rules.set(id, { id, category, question, checks, flag_when, severity_if_unjustified: severity });
  }

  const turnedOn = new Set<string>();
  for (const [pattern, scope] of Object.entries(paths)) {
    for (const [id, state] of Object.entries(scope.rules ?? {})) {
      ruleAt(id, ['paths', pattern, 'rules', id]);
      if (state === 'on') turnedOn.add(id);
    }
  }

  const rubric = [...rules.values()].filter(({ id }) => changes[id] !== 'off' || turnedOn.has(id));
  if (rubric.length === 0) throw refusal(file, ['rules'], 'Every rule is off. To stop reviewing, write "mode: off".');
  return rubric;
}
