import Anthropic, { type ClientOptions } from '@anthropic-ai/sdk';
import { dollarsFor, modelInfo, type ModelCatalog } from '../domain/model-catalog.js';
import type { Failure, Model, ModelRequest } from '../review/model.js';
import { outcomeOfError, type Connection } from './anthropic-errors.js';
import { paramsFor } from './anthropic-request.js';
import { StreamedTurn } from './anthropic-turn.js';
import { fetchThrough, proxyFor, type ProxyEnv } from './proxy.js';
import { retrier, type Attempt } from './retry.js';
import { warmUpGate } from './warm-up.js';

const DEFAULT_BASE_URL = 'https://api.anthropic.com';

export interface AnthropicOptions {
  apiKey: string;
  baseUrl: string | undefined;
  id: string;
  catalog: ModelCatalog;
  callSeconds: number;
  proxyEnv: ProxyEnv;
}

/** One turn is one streamed request to the Messages API, repeated through transient faults. */
export function anthropicModel(options: AnthropicOptions): Model {
  const { id, catalog, callSeconds } = options;
  const connection = connectionFor(options);
  if ('cause' in connection) {
    return {
      provider: 'anthropic',
      id,
      send: () => Promise.resolve({ kind: 'failure', failure: connection, calls: [] }),
    };
  }

  const info = modelInfo(catalog, id);
  const afterWarmUp = warmUpGate();
  const retrying = retrier(callSeconds);
  let client: Promise<Anthropic> | undefined;
  let everAnswered = false;

  const attempt = async (request: ModelRequest, deadline: AbortSignal, onStart: () => void): Promise<Attempt> => {
    const params = paramsFor(request, id, info);
    const turn = new StreamedTurn();
    const billed = () => {
      const { started, tokens } = turn;
      return started ? [{ tokens, dollars: tokens && dollarsFor(tokens, info) }] : [];
    };
    try {
      const { messages } = await (client ??= clientFor(connection));
      const { data: events, response } = await messages.create(params, { signal: deadline }).withResponse();
      for await (const event of events) {
        everAnswered = true;
        onStart();
        turn.add(event);
      }
      return { ...turn.reply(response), calls: billed() };
    } catch (error) {
      const context = { ...connection, id, catalog, callSeconds, everAnswered, timedOut: deadline.aborted };
      return { ...outcomeOfError(error, context), calls: billed() };
    }
  };

  return {
    provider: 'anthropic',
    id,
    send: (request) => afterWarmUp((onStart) => retrying((deadline) => attempt(request, deadline, onStart))),
  };
}

/** No value is echoed: a key is a secret, and an address may hold one. */
function connectionFor({ apiKey: givenKey, baseUrl, proxyEnv }: AnthropicOptions): Connection | Failure {
  const apiKey = givenKey.trim();
  if (!/^[!-~]+$/.test(apiKey)) {
    const message = 'The Anthropic API key is empty or holds characters that no key has; copy it again.';
    return { cause: 'bad-key', message };
  }
  const url = httpUrl(baseUrl?.trim() || DEFAULT_BASE_URL);
  if (!url || url.username || url.password) {
    const message = `ANTHROPIC_BASE_URL is not a plain http(s) address; unset it, or give one like ${DEFAULT_BASE_URL}.`;
    return { cause: 'network', message };
  }
  const proxy = proxyFor(url, proxyEnv);
  if (proxy !== null && !httpUrl(proxy)) {
    const message = 'The proxy setting is not an http(s) address; correct https_proxy or http_proxy.';
    return { cause: 'network', message };
  }
  return { apiKey, url, proxy };
}

function httpUrl(text: string): URL | null {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : null;
}

/** Every option that the SDK would otherwise take from the environment is given. */
async function clientFor({ apiKey, url, proxy }: Connection): Promise<Anthropic> {
  const client = new Anthropic({
    apiKey,
    baseURL: url.href,
    webhookKey: null,
    logLevel: 'off',
    openTelemetry: false,
    maxRetries: 0,
    fetch: proxy === null ? undefined : await fetchThrough(proxy),
  });
  // ANTHROPIC_CUSTOM_HEADERS has no option that turns it off, and could replace the key.
  delete (client as unknown as { _options: ClientOptions })._options.defaultHeaders;
  return client;
}
