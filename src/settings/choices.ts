import { EFFORTS, FAIL_ON, MODES, PROVIDERS } from '../domain/options.js';
import type { Choice, SettingName } from './settings.js';
import { parseAmount, parseCount, parseDollars, parseOneOf } from './values.js';

export interface Found<T> {
  value: T;
  origin: string;
}

const PARSERS = {
  provider: oneOf(PROVIDERS),
  model: (value: string) => value.trim(),
  'max-tokens': parseCount,
  mode: oneOf(MODES),
  'draft-effort': oneOf(EFFORTS),
  'review-effort': oneOf(EFFORTS),
  'fail-on': oneOf(FAIL_ON),
  'max-cost': parseDollars,
  'max-pr-cost': parseDollars,
  'max-run-tokens': parseCount,
  'max-inline': parseAmount,
};

export type Chosen = { [Name in keyof typeof PARSERS]?: Found<ReturnType<(typeof PARSERS)[Name]>> };

/** The settings that one typed value can choose. */
export const CHOOSABLE = Object.keys(PARSERS) as (keyof Chosen)[];

/** Later choices win, and an empty one is no choice. */
export function lastChoice(choices: readonly Choice[], name: SettingName): Choice | undefined {
  return choices.findLast((choice) => choice.name === name && choice.value.trim() !== '');
}

/** The winning choice of each setting. A bad value is an error that names its origin. */
export function parseChoices(choices: readonly Choice[]): Chosen {
  const entries = CHOOSABLE.map((name) => {
    const choice = lastChoice(choices, name);
    return [name, choice && { value: PARSERS[name](choice.value, choice.origin), origin: choice.origin }];
  });
  return Object.fromEntries(entries) as Chosen;
}

function oneOf<T extends string>(valid: readonly T[]): (value: string, origin: string) => T {
  return (value, origin) => parseOneOf(valid, value, origin);
}
