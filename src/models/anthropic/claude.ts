import { setTimeout as sleep } from 'node:timers/promises';
import type { Anthropic, ClientOptions } from '@anthropic-ai/sdk';
import { modelInfo, plainName, type ModelCatalog } from '../../domain/model-catalog.js';
import type { Provider } from '../../domain/options.js';
import type { Model, ModelRequest } from '../../review/ports/model.js';
import { billed } from '../reply.js';
import { outcomeOfError, type Service } from '../transport/faults.js';
import { retrier, type Attempt, type Timing } from '../transport/retry.js';
import { paramsFor } from './request.js';
import { StreamedTurn } from './turn.js';

export interface ClaudeOptions extends Timing {
  id: string;
  catalog: ModelCatalog;
}

type SharedOptions = Pick<
  ClientOptions,
  'baseURL' | 'fetch' | 'webhookKey' | 'logLevel' | 'openTelemetry' | 'maxRetries'
>;

interface Client {
  messages: Pick<Anthropic['messages'], 'create'>;
}

/** One of the places that serve the Messages API. */
interface Host {
  provider: Provider;
  service: Service;
  /** Called at the first request, since a cloud's client starts to look for credentials at once. */
  client(options: SharedOptions): Client;
}

/** A first call that hangs holds the others up for no longer than this. */
const MAX_WAIT_MS = 30_000;

/** One turn is one streamed request to the Messages API, repeated through transient faults. */
export function claudeModel(host: Host, options: ClaudeOptions): Model {
  const { id, catalog, callSeconds } = options;
  const info = modelInfo(catalog, id);
  const afterWarmUp = warmUpGate();
  const retrying = retrier(options);
  let client: Client | undefined;
  let everAnswered = false;

  const attempt = async (request: ModelRequest, deadline: AbortSignal, onStart: () => void): Promise<Attempt> => {
    const params = paramsFor(request, id, info);
    const turn = new StreamedTurn();
    try {
      const { messages } = (client ??= clientOf(host));
      const sent = messages.create(params, { signal: deadline }).withResponse();
      // The clouds' SDKs ignore the signal while they look for credentials.
      const { data: events, response } = await Promise.race([sent, expiry(deadline)]);
      for await (const event of events) {
        everAnswered = true;
        onStart();
        turn.add(event);
      }
      return { ...turn.reply(response), calls: billed(turn, info) };
    } catch (error) {
      const circumstances = { callSeconds, everAnswered, timedOut: deadline.aborted };
      return { ...outcomeOfError(error, host.service, circumstances), calls: billed(turn, info) };
    }
  };

  return {
    provider: host.provider,
    id: info ? plainName(id) : id,
    send: (request) => afterWarmUp((onStart) => retrying((deadline) => attempt(request, deadline, onStart))),
  };
}

async function expiry(deadline: AbortSignal): Promise<never> {
  await new Promise((resolve) => deadline.addEventListener('abort', resolve));
  throw new Error('the deadline passed');
}

/** Every option that the SDK would otherwise take from the environment is given. */
function clientOf(host: Host): Client {
  const { url, fetch } = host.service.endpoint;
  const client = host.client({
    baseURL: url.href,
    fetch,
    webhookKey: null,
    logLevel: 'off',
    openTelemetry: false,
    maxRetries: 0,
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
