import { getInput } from '@actions/core';
import { InputError } from '../domain/errors.js';
import { engineVersion } from '../install/package-root.js';
import { resolveSettings } from '../settings/resolve.js';
import type { Choice, SettingName, Settings } from '../settings/settings.js';
import { parseSwitch } from '../settings/values.js';

/** Each is empty when it was not given. */
export interface Credentials {
  apiKey: string;
  githubToken: string;
  stateSecret: string;
}

/** Read before the other inputs, so that a mistake in those still reaches the commit status. */
export interface Presence {
  /** Of the commit status, and in the comments' markers. */
  name: string;
  commands: boolean;
}

export interface Inputs {
  choices: Choice[];
  /** What `choices` come to before anything is known about the pull request. */
  settings: Settings;
  comment: boolean;
  drafts: boolean;
  requireReview: boolean;
  offline: boolean;
  version: string;
}

const SETTINGS: SettingName[] = [
  'fail-on',
  'model',
  'max-tokens',
  'mode',
  'draft-effort',
  'review-effort',
  'max-inline',
];

export function readCredentials(): Credentials {
  return {
    apiKey: getInput('anthropic-api-key'),
    githubToken: getInput('github-token'),
    stateSecret: getInput('state-secret'),
  };
}

export function secretsOf({ apiKey, githubToken, stateSecret }: Credentials): string[] {
  return [apiKey, githubToken, stateSecret].filter(Boolean);
}

export function readPresence(): Presence {
  const id = getInput('comment-id');
  if (!/^[\w.-]{0,50}$/.test(id))
    throw new InputError(
      `"${id}" is not valid for the input comment-id. Use up to 50 letters, digits, ".", "_" or "-".`,
    );
  return { name: id ? `lazycoder/${id}` : 'lazycoder', commands: readSwitch('commands', false) };
}

export function readInputs(): Inputs {
  const choices = SETTINGS.map((name) => ({ name, value: getInput(name), origin: `the input ${name}` }));
  return {
    choices,
    settings: resolveSettings(choices),
    comment: readSwitch('comment', true),
    drafts: readSwitch('drafts', false),
    requireReview: readSwitch('require-review', false),
    offline: readSwitch('offline', false),
    version: getInput('version'),
  };
}

export function needsModel({ offline }: Inputs, { mode }: Settings): boolean {
  return !offline && mode !== 'off';
}

export function versionWarning({ version }: Inputs): string | null {
  const bundled = engineVersion();
  if (['', 'latest', bundled, `v${bundled}`].includes(version)) return null;
  return `The input version is "${version}", but the tag after "uses:" pins the engine, and this one is ${bundled}.`;
}

function readSwitch(name: string, fallback: boolean): boolean {
  return parseSwitch(getInput(name) || String(fallback), `the input ${name}`);
}
