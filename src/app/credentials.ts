import type { Provider } from '../domain/options.js';

export type Env = Record<string, string | undefined>;

interface Offer {
  chosen: Provider | undefined;
  anthropicKey: string;
  openaiKey: string;
  env: Env;
}

export interface ProviderChoice {
  provider: Provider;
  /** That provider's key, or empty. */
  apiKey: string;
  /** False when the provider has no way to authenticate. */
  ready: boolean;
}

const SECRET_VARIABLES = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'AWS_ACCESS_KEY_ID',
  'AWS_BEARER_TOKEN_BEDROCK',
  'AWS_CONTAINER_AUTHORIZATION_TOKEN',
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
  'OPENAI_ADMIN_KEY',
  'OPENAI_API_KEY',
];

/** Shorter values are placeholders such as `ollama` or `EMPTY`, and masking those would garble the code. */
const SHORTEST_SECRET = 8;

/** Only a choice leaves Anthropic: a key that happens to be in a shell must not decide where code is sent. */
export function chooseProvider({
  chosen: provider = 'anthropic',
  anthropicKey,
  openaiKey,
  env,
}: Offer): ProviderChoice {
  switch (provider) {
    case 'anthropic': {
      const apiKey = anthropicKey.trim();
      return { provider, apiKey, ready: apiKey !== '' };
    }
    case 'openai': {
      const apiKey = openaiKey.trim();
      return { provider, apiKey, ready: apiKey !== '' || Boolean(env.OPENAI_BASE_URL?.trim()) };
    }
    case 'bedrock':
    case 'vertex':
      // A cloud's credentials may come from a file or the machine's role, so only a request can tell.
      return { provider, apiKey: '', ready: true };
  }
}

/** Every provider's secret in the environment, whichever provider is in use, for masking. */
export function credentialsIn(env: Env): string[] {
  return SECRET_VARIABLES.map((name) => env[name]?.trim() ?? '').filter((value) => value.length >= SHORTEST_SECRET);
}

export function withoutCredentials(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !SECRET_VARIABLES.includes(name)));
}
