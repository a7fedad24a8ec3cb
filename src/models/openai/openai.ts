import OpenAI, { type APIError } from 'openai';
import { modelInfo, type ModelCatalog } from '../../domain/model-catalog.js';
import type { Model } from '../../review/ports/model.js';
import { Endpoint, failingModel, keyFailure } from '../transport/endpoint.js';
import type { Timing } from '../transport/retry.js';
import { turnTaker } from '../transport/turn-taker.js';
import { chatParams, echoedFields } from './chat-request.js';
import { StreamedCompletion } from './chat-turn.js';
import { concession, firstDialect, isOpenAi, weakness, type Dialect } from './dialect.js';
import { openAiService } from './errors.js';
import { responsesParams, StreamedResponse } from './responses.js';

const DEFAULT_BASE_URL = 'https://api.openai.com/v1';

interface OpenAiOptions extends Timing {
  /** Empty for a server that needs none. */
  apiKey: string;
  env: Record<string, string | undefined>;
  id: string;
  catalog: ModelCatalog;
}

/** OpenAI itself is asked through its Responses API, and any other server through chat completions. */
export function openAiModel(options: OpenAiOptions): Model {
  const { env, id, catalog } = options;
  const apiKey = options.apiKey.trim();
  const endpoint =
    (apiKey && keyFailure('The OpenAI API key', apiKey)) ||
    Endpoint.at('OPENAI_BASE_URL', env.OPENAI_BASE_URL, DEFAULT_BASE_URL, env);
  if ('cause' in endpoint) return failingModel('openai', id, endpoint);

  const itself = isOpenAi(endpoint.url);
  const client = new Client(endpoint, { ...options, apiKey });
  const send = turnTaker<Dialect>(
    {
      service: openAiService(endpoint, { id, hasKey: apiKey !== '', isOpenAi: itself }),
      name: id,
      info: modelInfo(catalog, id),
      dialect: firstDialect(endpoint.url),
      concession: (dialect, refusal, request) => concession(dialect, refusal, echoedFields(request)),
      weakness,
      limitIsOptional: true,
      async open(request, dialect, signal) {
        if (dialect.api === 'responses') {
          const sent = client.responses.create(responsesParams(request, id, dialect), { signal });
          return { ...(await sent.withResponse()), reader: new StreamedResponse() };
        }
        const sent = client.chat.completions.create(chatParams(request, id, dialect), { signal });
        return { ...(await sent.withResponse()), reader: new StreamedCompletion(!itself) };
      },
    },
    options,
  );
  return { provider: 'openai', id, send: (request) => send(request) };
}

/** Every option that the SDK would otherwise take from the environment is given. */
class Client extends OpenAI {
  constructor({ url, fetch }: Endpoint, { apiKey, env, callSeconds }: OpenAiOptions) {
    super({
      // The SDK insists on a key. This one is never sent.
      apiKey: apiKey || 'none',
      adminAPIKey: null,
      organization: env.OPENAI_ORG_ID?.trim() || null,
      project: env.OPENAI_PROJECT_ID?.trim() || null,
      webhookSecret: null,
      baseURL: url.href,
      fetch,
      logLevel: 'off',
      maxRetries: 0,
      timeout: callSeconds * 1000,
    });
    // This also drops OPENAI_CUSTOM_HEADERS, which could replace the key.
    this._options.defaultHeaders = apiKey ? {} : { authorization: null };
  }

  /** The SDK keeps only what is under `error`, but servers have other envelopes, or send plain text. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    message: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, { error: body ?? message }, message, headers);
  }
}
