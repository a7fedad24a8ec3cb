import { getInput } from '@actions/core';
import { engineVersion } from '../install/package-root.js';
import { resolveSettings } from '../settings/resolve.js';
import type { SettingName, Settings } from '../settings/settings.js';
import { parseSwitch } from '../settings/values.js';

/** Each is empty when it was not given. */
export interface Credentials {
  apiKey: string;
  githubToken: string;
}

export interface Inputs {
  settings: Settings;
  comment: boolean;
  offline: boolean;
  version: string;
}

const SETTINGS: SettingName[] = ['fail-on', 'model', 'max-tokens', 'mode', 'draft-effort', 'review-effort'];

export function readCredentials(): Credentials {
  return { apiKey: getInput('anthropic-api-key'), githubToken: getInput('github-token') };
}

export function readInputs(): Inputs {
  const origin = (name: string) => `the input ${name}`;
  const readSwitch = (name: string, fallback: string) => parseSwitch(getInput(name) || fallback, origin(name));
  return {
    settings: resolveSettings(SETTINGS.map((name) => ({ name, value: getInput(name), origin: origin(name) }))),
    comment: readSwitch('comment', 'true'),
    offline: readSwitch('offline', 'false'),
    version: getInput('version'),
  };
}

export function needsModel({ offline, settings }: Inputs): boolean {
  return !offline && settings.mode !== 'off';
}

export function versionWarning({ version }: Inputs): string | null {
  const bundled = engineVersion();
  if (['', 'latest', bundled, `v${bundled}`].includes(version)) return null;
  return `The input version is "${version}", but the tag after "uses:" pins the engine, and this one is ${bundled}.`;
}
