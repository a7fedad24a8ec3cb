import OpenAI, { type APIError } from 'openai';
import { modelInfo, type ModelCatalog } from '../../domain/model-catalog.js';
import type { Model, ModelRequest } from '../../review/ports/model.js';
import { billed } from '../reply.js';
import { Endpoint, failingModel, keyFailure } from '../transport/endpoint.js';
import { outcomeOfError } from '../transport/faults.js';
import { retrier, type Attempt, type Timing } from '../transport/retry.js';
import { openAiService } from './errors.js';
import { concession, firstDialect, paramsFor, type Dialect } from './request.js';
import { lostPrompt, StreamedCompletion } from './turn.js';

const DEFAULT_BASE_URL = 'https://api.openai.com/v1';

interface OpenAiOptions extends Timing {
  /** Empty for a server that needs none. */
  apiKey: string;
  env: Record<string, string | undefined>;
  id: string;
  catalog: ModelCatalog;
}

/** One turn is one streamed chat completion, rephrased while the server refuses a parameter that can be spared. */
export function openAiModel(options: OpenAiOptions): Model {
  const { env, id, catalog, callSeconds } = options;
  const apiKey = options.apiKey.trim();
  const endpoint =
    (apiKey && keyFailure('The OpenAI API key', apiKey)) ||
    Endpoint.at('OPENAI_BASE_URL', env.OPENAI_BASE_URL, DEFAULT_BASE_URL, env);
  if ('cause' in endpoint) return failingModel('openai', id, endpoint);

  const isOpenAi = endpoint.url.host === new URL(DEFAULT_BASE_URL).host;
  const service = openAiService(endpoint, { id, hasKey: apiKey !== '', isOpenAi });
  const client = new Client(endpoint, { ...options, apiKey });
  const info = modelInfo(catalog, id);
  const retrying = retrier(options);
  let learned = firstDialect(isOpenAi);
  let everAnswered = false;

  const attempt = async (request: ModelRequest, deadline: AbortSignal, dialect: Dialect): Promise<Attempt> => {
    const params = paramsFor(request, id, info, dialect);
    const turn = new StreamedCompletion();
    try {
      const { data: chunks, response } = await client.chat.completions
        .create(params, { signal: deadline })
        .withResponse();
      for await (const chunk of chunks) {
        everAnswered = true;
        turn.add(chunk);
      }
      // The SDK ends a stream quietly when it is aborted.
      deadline.throwIfAborted();
      const reply = turn.reply(response, request);
      // The room for an answer depends on the prompt, so that is not carried over.
      learned = { ...dialect, limited: true };
      return { ...((!isOpenAi && lostPrompt(request, turn.tokens)) || reply), calls: billed(turn, info) };
    } catch (error) {
      const refusal = turn.started ? null : service.refusalIn(error);
      const change = refusal && concession(dialect, refusal);
      if (change) return attempt(request, deadline, { ...dialect, ...change });
      const circumstances = { callSeconds, everAnswered, timedOut: deadline.aborted };
      return { ...outcomeOfError(error, service, circumstances), calls: billed(turn, info) };
    }
  };

  return { provider: 'openai', id, send: (request) => retrying((deadline) => attempt(request, deadline, learned)) };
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

  /** The SDK keeps only what is under `error`, and some versions of vLLM send the error bare. */
  protected override makeStatusError(
    status: number,
    body: object | undefined,
    message: string | undefined,
    headers: Headers,
  ): APIError {
    return super.makeStatusError(status, { error: body, ...(body ?? {}) }, message, headers);
  }
}
