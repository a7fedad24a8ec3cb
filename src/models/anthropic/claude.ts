import { setTimeout as sleep } from 'node:timers/promises';
import type { Anthropic, ClientOptions } from '@anthropic-ai/sdk';
import { modelInfo, plainName, type ModelCatalog } from '../../domain/model-catalog.js';
import type { Provider } from '../../domain/options.js';
import type { Model, ModelReply, ModelRequest } from '../../review/ports/model.js';
import { unusable } from '../reply.js';
import type { Service } from '../transport/faults.js';
import type { Timing } from '../transport/retry.js';
import { turnTaker, withWarnings } from '../transport/turn-taker.js';
import { concession, firstDialect, paramsFor, weakness, type Dialect } from './request.js';
import { StreamedTurn } from './turn.js';

export interface ClaudeOptions extends Timing {
  id: string;
  catalog: ModelCatalog;
}

type SharedOptions = Pick<
  ClientOptions,
  'baseURL' | 'fetch' | 'webhookKey' | 'logLevel' | 'openTelemetry' | 'maxRetries' | 'timeout' | 'streamIdleTimeout'
>;

interface Client {
  messages: Pick<Anthropic['messages'], 'create'>;
}

/** One of the places that serve the Messages API. */
interface Host {
  provider: Provider;
  serviceFor(id: string): Service;
  /** Called at the first request, since a cloud's client starts to look for credentials at once. */
  client(options: SharedOptions): Client;
  /** The version of the API for models that refuse the SDK's, and whether an id is known to be one of them. */
  olderApi?: { version: string; serves(id: string): boolean };
}

/** A first call that hangs holds the others up for no longer than this. */
const MAX_WAIT_MS = 30_000;

/** A model of the Messages API, and the one that takes over a conversation which it declines. */
export function claudeModel(host: Host, options: ClaudeOptions): Model {
  const { id, catalog } = options;
  const info = modelInfo(catalog, id);
  const name = info ? plainName(id) : id;
  const fallback = info?.fallback;
  const ask = asker(host, options, fallback);
  if (fallback === undefined) return { provider: host.provider, id: name, send: ask };

  // The rest of the id stays, and with it the geography in which a cloud serves the model.
  const askFallback = asker(host, { ...options, id: id.replace(name, fallback) }, undefined);
  const send = async (request: ModelRequest): Promise<ModelReply> => {
    if (request.fallback === undefined) return ask(request);
    const reply = await askFallback(request);
    if (reply.kind === 'failure') {
      const reason = `${name} refused to answer, and ${fallback} could not take over. ${reply.failure.message}`;
      return { ...unusable(reason), calls: reply.calls };
    }
    if (reply.kind !== 'turn') return reply;
    const warning = `${name} refused to answer on part of the change, so ${fallback} reviewed that part.`;
    return withWarnings({ ...reply, message: { ...reply.message, fallback } }, [warning]);
  };
  return { provider: host.provider, id: name, send };
}

function asker(host: Host, options: ClaudeOptions, fallback: string | undefined): Model['send'] {
  const { id, catalog, callSeconds } = options;
  const { olderApi } = host;
  const info = modelInfo(catalog, id);
  const service = host.serviceFor(id);
  const afterWarmUp = warmUpGate();
  let client: Client | undefined;

  const takeTurn = turnTaker<Dialect>(
    {
      service,
      name: plainName(id),
      info,
      dialect: firstDialect(info, olderApi?.serves(id) ? olderApi.version : undefined),
      concession: (dialect, { text }) => concession(dialect, text, olderApi?.version),
      weakness,
      limitIsOptional: false,
      async open(request, dialect, signal) {
        const { messages } = (client ??= clientOf(host, service, callSeconds));
        const headers = dialect.version === undefined ? {} : { 'anthropic-version': dialect.version };
        const sent = messages.create(paramsFor(request, id, info, dialect), { signal, headers });
        return { ...(await sent.withResponse()), reader: new StreamedTurn(fallback) };
      },
    },
    options,
  );
  return (request) => afterWarmUp((onStart) => takeTurn(request, onStart));
}

/** Every option that the SDK would otherwise take from the environment is given. */
function clientOf(host: Host, { endpoint }: Service, callSeconds: number): Client {
  const client = host.client({
    baseURL: endpoint.url.href,
    fetch: endpoint.fetch,
    webhookKey: null,
    logLevel: 'off',
    openTelemetry: false,
    maxRetries: 0,
    timeout: callSeconds * 1000,
    streamIdleTimeout: null,
  });
  // ANTHROPIC_CUSTOM_HEADERS has no option that turns it off, and could replace the key.
  delete (client as unknown as { _options: ClientOptions })._options.defaultHeaders;
  return client;
}

/**
 * A cached prefix is readable only once the response that wrote it has started, so simultaneous calls would all
 * pay for it. This lets the first call go alone until it reports its start or ends.
 */
function warmUpGate(): <T>(call: (onStart: () => void) => Promise<T>) => Promise<T> {
  const opened = new AbortController();
  const open = () => {
    opened.abort();
  };
  let warm: Promise<void> | undefined;
  return async (call) => {
    if (warm) await warm;
    else warm = sleep(MAX_WAIT_MS, undefined, { signal: opened.signal }).catch(() => undefined);
    return call(open).finally(open);
  };
}
