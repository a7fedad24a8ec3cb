import { APIError } from 'openai';
import { z } from 'zod';
import type { Failure } from '../../review/ports/model.js';
import type { Endpoint } from '../transport/endpoint.js';
import { failure, type ApiRefusal, type Service } from '../transport/faults.js';
import { refusalOf, type Refusal } from '../transport/refusal.js';

/** OpenAI's `code` is a name. That of vLLM and llama.cpp is the HTTP status, which LiteLLM writes as a string. */
const codedSchema = z.object({ code: z.union([z.string(), z.int()]) });
const codeSchema = z.union([z.object({ error: codedSchema }).transform(({ error }) => error), codedSchema]);

/** An error in mid-stream has no status. One whose code is not here is taken for the server's own failure. */
const STATUS_OF_CODE = new Map([
  ['context_length_exceeded', 400],
  ['invalid_prompt', 400],
  ['rate_limit_exceeded', 429],
]);

const NO_SUCH_MODEL = /model_not_found|DeploymentNotFound|(invalid|unknown|no such) model|model not exist/i;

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
  const code = String(codeSchema.safeParse(body).data?.code ?? '');
  if (status !== undefined) return refusalOf(status, code, body, headers);
  return refusalOf(/^\d{3}$/.test(code) ? Number(code) : (STATUS_OF_CODE.get(code) ?? 500), code, body, undefined);
}

function lastingFailure(
  { status, code, text }: ApiRefusal,
  endpoint: Endpoint,
  name: string,
  { id, hasKey }: Asker,
): Failure | null {
  const model = `"${endpoint.quote(id)}"`;
  const withoutTools = (remedy: string) =>
    failure('rejected', `${name} cannot call tools with ${model} (${endpoint.quote(text)}); ${remedy}.`);

  if (code === 'insufficient_quota' || status === 402 || /budget has been exceeded|exceeded ?budget/i.test(text)) {
    return failure('no-credit', `The account at ${name} has no credit; add some, or raise its spending limit.`);
  }
  if (status === 403 || (status === 401 && /access model/i.test(text))) {
    const remedy = `check that the key may use ${model}, and from this network`;
    return failure('bad-key', `${name} denied access (${endpoint.quote(text)}); ${remedy}.`);
  }
  if (status === 401 || (status === 400 && /API key (not valid|expired)|(valid|incorrect) API key/i.test(text))) {
    const what = hasKey ? 'does not accept the API key; replace it' : 'needs an API key; set OPENAI_API_KEY';
    return failure('bad-key', `${name} ${what}.`);
  }
  if (text.includes('--jinja')) return withoutTools('start llama-server with --jinja');
  if (/--enable-auto-tool-choice|--tool-call-parser/.test(text)) {
    return withoutTools('start vLLM with --enable-auto-tool-choice and --tool-call-parser');
  }
  if (/does not support tools|support tool use|v1\/responses|reasoning_effort/.test(text)) {
    return withoutTools('set model to one that takes tools');
  }
  if (NO_SUCH_MODEL.test(`${code} ${text}`) || (status === 404 && /model/i.test(text))) {
    return failure(
      'unknown-model',
      `${name} serves no model ${model} (${endpoint.quote(text)}); set model to one that it lists.`,
    );
  }
  return null;
}
