import type { SettingEntry } from '../domain/record.js';
import { BUILT_IN } from './provenance.js';
import { placeOf, type SettingsFile } from './settings-file.js';
import type { Choice, SettingName } from './settings.js';
import type { KeyPath } from './yaml.js';

export interface Found<T> {
  value: T;
  origin: string;
}

export type Parse<T> = (value: string, origin: string) => T;

export function builtIn<T>(value: T): Found<T> {
  return { value, origin: BUILT_IN };
}

/** Later choices win, and an empty one is no choice. */
export function lastChoice(choices: readonly Choice[], name: SettingName): Choice | undefined {
  return choices.findLast((choice) => choice.name === name && choice.value.trim() !== '');
}

/** The places that a value can come from, and a note of each value that took effect. */
export class Layers {
  readonly provenance: SettingEntry[] = [];

  constructor(
    private readonly choices: readonly Choice[],
    private readonly file: SettingsFile,
  ) {}

  chosen<T>(name: SettingName, parse: Parse<T>): Found<T> | undefined {
    const choice = lastChoice(this.choices, name);
    return choice && { value: parse(choice.value, choice.origin), origin: choice.origin };
  }

  filed<T>(path: KeyPath, value: T | undefined): Found<T> | undefined {
    return value === undefined ? undefined : { value, origin: placeOf(this.file, path) };
  }

  adopt<T extends string | number | boolean | undefined>(name: string, { value, origin }: Found<T>): T {
    this.provenance.push({ name, value: String(value ?? 'not set'), origin });
    return value;
  }
}
