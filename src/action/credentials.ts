import { getInput } from '@actions/core';
import { credentialsIn } from '../app/credentials.js';

/** Each input is empty when it was not given. */
export interface Credentials {
  anthropicKey: string;
  openaiKey: string;
  githubToken: string;
  stateSecret: string;
  /** All that is masked, the environment's included. A placeholder key, such as `ollama`, is no secret. */
  secrets: string[];
}

export function readCredentials(variables: NodeJS.ProcessEnv): Credentials {
  const anthropicKey = getInput('anthropic-api-key');
  const openaiKey = getInput('openai-api-key');
  const githubToken = getInput('github-token');
  const stateSecret = getInput('state-secret');
  const keys = credentialsIn({ ANTHROPIC_API_KEY: anthropicKey, OPENAI_API_KEY: openaiKey });
  const secrets = [...keys, githubToken, stateSecret, ...credentialsIn(variables)].filter(Boolean);
  return { anthropicKey, openaiKey, githubToken, stateSecret, secrets };
}
