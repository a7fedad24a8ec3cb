import { chooseProvider, credentialsIn, type Env } from '../app/credentials.js';
import { InputError } from '../domain/errors.js';
import { engineVersion } from '../install/package-root.js';
import type { Inputs, Log } from '../pull-request/ports.js';
import type { Choice } from '../settings/settings.js';
import { CHOOSABLE } from '../settings/table.js';
import { parseChoices, parseSwitch } from '../settings/values.js';

/** Each input is empty when it was not given. */
interface Credentials {
  anthropicKey: string;
  openaiKey: string;
  githubToken: string;
  extendsToken: string;
  stateSecret: string;
  /** All that is masked, the environment's included. A placeholder key, such as `ollama`, is no secret. */
  secrets: string[];
}

export function readCredentials(env: Env): Credentials {
  const anthropicKey = readInput(env, 'anthropic-api-key');
  const openaiKey = readInput(env, 'openai-api-key');
  const githubToken = readInput(env, 'github-token');
  const extendsToken = readInput(env, 'extends-token');
  const stateSecret = readInput(env, 'state-secret');
  const keys = credentialsIn({ ANTHROPIC_API_KEY: anthropicKey, OPENAI_API_KEY: openaiKey });
  const secrets = [...keys, githubToken, extendsToken, stateSecret, ...credentialsIn(env)].filter(Boolean);
  return { anthropicKey, openaiKey, githubToken, extendsToken, stateSecret, secrets };
}

export function readName(env: Env): string {
  const id = readInput(env, 'comment-id');
  if (!/^[\w.-]{0,50}$/.test(id))
    throw new InputError(
      `"${id}" is not valid for the input comment-id. Use up to 50 letters, digits, ".", "_" or "-".`,
    );
  return id ? `lazycoder/${id}` : 'lazycoder';
}

export function readInputs(env: Env, { anthropicKey, openaiKey, stateSecret, secrets }: Credentials, log: Log): Inputs {
  if (anthropicKey && openaiKey)
    throw new InputError('Both anthropic-api-key and openai-api-key are set. A review asks one provider: remove one.');
  const choices: Choice[] = [
    { name: 'provider', value: openaiKey && 'openai', origin: 'the input openai-api-key' },
    ...CHOOSABLE.map((name) => ({ name, value: readInput(env, name), origin: `the input ${name}` })),
  ];
  const { provider, mode } = parseChoices(choices);
  const access = chooseProvider({ chosen: provider?.value, anthropicKey, openaiKey, env });
  const sarifFiles = readInput(env, 'diagnostics')
    .split('\n')
    .map((line) => line.trim());
  const inputs = {
    choices,
    mode: mode?.value,
    access,
    stateSecret: stateSecret || (secrets.includes(access.apiKey) ? access.apiKey : null),
    toolFiles: { resultFile: readInput(env, 'checks'), sarifFiles: sarifFiles.filter(Boolean) },
    comment: readSwitch(env, 'comment', true),
    drafts: readSwitch(env, 'drafts', false),
    requireReview: readSwitch(env, 'require-review', false),
    offline: readSwitch(env, 'offline', false),
    prove: readSwitch(env, 'prove', false),
  };
  warnOfOtherVersion(readInput(env, 'version'), log);
  return inputs;
}

export function readSwitch(env: Env, name: string, fallback: boolean): boolean {
  return parseSwitch(readInput(env, name) || String(fallback), `the input ${name}`);
}

function readInput(env: Env, name: string): string {
  return env[`INPUT_${name.toUpperCase()}`]?.trim() ?? '';
}

function warnOfOtherVersion(version: string, log: Log): void {
  const bundled = engineVersion();
  if (['', 'latest', bundled, `v${bundled}`].includes(version)) return;
  log.warning(
    `The input version is "${version}", but the tag after "uses:" pins the engine, and this one is ${bundled}.`,
  );
}
