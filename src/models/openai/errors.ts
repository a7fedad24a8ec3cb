import { APIError } from 'openai';
import { z } from 'zod';
import type { Failure } from '../../review/ports/model.js';
import type { Endpoint } from '../transport/endpoint.js';
import { failure, type ApiRefusal, type Refusal, type Service } from '../transport/faults.js';

/** OpenAI's `code` is a name. That of vLLM and llama.cpp is the HTTP status. */
const errorSchema = z.union([
  z.object({ message: z.string(), code: z.union([z.string(), z.int()]).nullish() }),
  z.string().transform((message) => ({ message, code: null })),
]);

interface Asker {
  id: string;
  hasKey: boolean;
  isOpenAi: boolean;
}

export function openAiService(endpoint: Endpoint, asker: Asker): Service {
  const name = asker.isOpenAi ? 'OpenAI' : endpoint.url.host;
  return {
    name,
    api: 'a chat completions API',
    urlAdvice: 'ends in /v1',
    endpoint,
    refusalIn,
    lastingFailure: (refusal) => lastingFailure(refusal, endpoint, name, asker),
  };
}

function refusalIn(error: unknown): Refusal | null {
  if (!(error instanceof APIError)) return null;
  const { status, headers, error: body } = error as APIError;
  if (status === undefined && body === undefined) return null;
  const { message = null, code } = errorSchema.safeParse(body).data ?? {};
  return {
    status: status ?? (typeof code === 'number' ? code : 500),
    code: typeof code === 'string' ? code : '',
    text: message,
    headers: status === undefined ? undefined : headers,
  };
}

function lastingFailure(
  { status, code, text }: ApiRefusal,
  endpoint: Endpoint,
  name: string,
  { id, hasKey }: Asker,
): Failure | null {
  const model = `"${endpoint.quote(id)}"`;
  const withoutTools = (remedy: string) => failure('rejected', `${name} cannot call tools with ${model}; ${remedy}.`);

  if (code === 'insufficient_quota' || status === 402) {
    return failure('no-credit', `The account at ${name} has no credit; add some, or raise its spending limit.`);
  }
  if (status === 401) {
    const what = hasKey ? 'does not accept the API key; replace it' : 'needs an API key; set OPENAI_API_KEY';
    return failure('bad-key', `${name} ${what}.`);
  }
  if (status === 403) {
    return failure('bad-key', `${name} denied access (${endpoint.quote(text)}); use a key with access to ${model}.`);
  }
  if (text.includes('--jinja')) return withoutTools('start llama-server with --jinja');
  if (/--enable-auto-tool-choice|--tool-call-parser/.test(text)) {
    return withoutTools('start vLLM with --enable-auto-tool-choice and --tool-call-parser');
  }
  if (/does not support tools|v1\/responses|reasoning_effort/.test(text)) {
    return withoutTools('set model to one that takes tools through chat completions');
  }
  if (code === 'model_not_found' || (status === 404 && /model/i.test(text))) {
    return failure('unknown-model', `${name} serves no model ${model}; set model to one that it lists.`);
  }
  return null;
}
