import { getInput, getMultilineInput } from '@actions/core';
import { chooseProvider, type ProviderChoice } from '../app/credentials.js';
import { InputError } from '../domain/errors.js';
import type { Mode } from '../domain/options.js';
import { engineVersion } from '../install/package-root.js';
import type { Choice } from '../settings/settings.js';
import { CHOOSABLE } from '../settings/table.js';
import { parseChoices, parseSwitch } from '../settings/values.js';
import type { Credentials } from './credentials.js';

/** Read before the other inputs, so that a mistake in those still reaches the commit status. */
export interface Presence {
  /** Of the commit status, and in the comments' markers. */
  name: string;
  commands: boolean;
}

export interface Inputs {
  choices: Choice[];
  /** Undefined when the workflow leaves it to the settings file. */
  mode: Mode | undefined;
  access: ProviderChoice;
  /** What `lazycoder checks` wrote, or empty. */
  resultFile: string;
  sarifFiles: string[];
  comment: boolean;
  drafts: boolean;
  requireReview: boolean;
  offline: boolean;
  version: string;
}

export function readPresence(): Presence {
  const id = getInput('comment-id');
  if (!/^[\w.-]{0,50}$/.test(id))
    throw new InputError(
      `"${id}" is not valid for the input comment-id. Use up to 50 letters, digits, ".", "_" or "-".`,
    );
  return { name: id ? `lazycoder/${id}` : 'lazycoder', commands: readSwitch('commands', false) };
}

export function readInputs({ anthropicKey, openaiKey }: Credentials, env: NodeJS.ProcessEnv): Inputs {
  if (anthropicKey && openaiKey)
    throw new InputError('Both anthropic-api-key and openai-api-key are set. A review asks one provider: remove one.');
  const choices: Choice[] = [
    { name: 'provider', value: openaiKey && 'openai', origin: 'the input openai-api-key' },
    ...CHOOSABLE.map((name) => ({ name, value: getInput(name), origin: `the input ${name}` })),
  ];
  const { provider, mode } = parseChoices(choices);
  return {
    choices,
    mode: mode?.value,
    access: chooseProvider({ chosen: provider?.value, anthropicKey, openaiKey, env }),
    resultFile: getInput('checks'),
    sarifFiles: getMultilineInput('diagnostics').filter(Boolean),
    comment: readSwitch('comment', true),
    drafts: readSwitch('drafts', false),
    requireReview: readSwitch('require-review', false),
    offline: readSwitch('offline', false),
    version: getInput('version'),
  };
}

export function needsModel({ offline }: Inputs, mode: Mode | undefined): boolean {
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
