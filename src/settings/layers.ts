import type { SettingEntry } from '../domain/record.js';
import type { Found } from './choices.js';
import { BUILT_IN } from './provenance.js';
import { placeOf, type SettingsFile } from './settings-file.js';
import type { KeyPath } from './yaml.js';

export function builtIn<T>(value: T): Found<T> {
  return { value, origin: BUILT_IN };
}

/** The values of the settings file, and a note of each value that took effect. */
export class Layers {
  readonly provenance: SettingEntry[] = [];

  constructor(private readonly file: SettingsFile) {}

  filed<T>(path: KeyPath, value: T | undefined): Found<T> | undefined {
    return value === undefined ? undefined : { value, origin: placeOf(this.file, path) };
  }

  adopt<T extends string | number | boolean | undefined>(name: string, { value, origin }: Found<T>): T {
    this.provenance.push({ name, value: String(value ?? 'not set'), origin });
    return value;
  }
}
