import path from 'node:path';
import { lastChoice } from './choices.js';
import { readTextFile } from './config-file.js';
import { parseSettingsFile, type SettingsFile } from './settings-file.js';
import type { Choice } from './settings.js';

const YAML_NAME = /\.ya?ml$/i;

/** The settings file that `config` names. It takes the place of the repository's own. */
export function namedFile(choices: readonly Choice[]): SettingsFile | undefined {
  const place = lastChoice(choices, 'config')?.value;
  if (place === undefined || !YAML_NAME.test(place)) return undefined;
  return parseSettingsFile(path.relative('', place).replaceAll(path.sep, '/'), readTextFile(place));
}

/** The choice of `config`, when what it names is a whole rubric. */
export function namedRubric(choices: readonly Choice[]): Choice | undefined {
  const choice = lastChoice(choices, 'config');
  return choice && !YAML_NAME.test(choice.value) ? choice : undefined;
}
