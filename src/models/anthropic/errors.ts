import { APIError } from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { Refusal } from '../transport/faults.js';

/** An error in mid-stream has a type and no status. Those in camel case are Bedrock's. */
const STATUS_OF_TYPE = new Map([
  ['invalid_request_error', 400],
  ['validationException', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
  ['throttlingException', 429],
  ['overloaded_error', 529],
]);

/** The clouds refuse in their own shapes before a request reaches the model. */
const cloudTextSchema = z.union([
  z.object({ message: z.string() }).transform((body) => body.message),
  z.object({ Message: z.string() }).transform((body) => body.Message),
  z.tuple([z.object({ error: z.object({ message: z.string() }) })]).transform(([body]) => body.error.message),
]);

/** The refusal in an error of Anthropic's own API. */
export function refusalIn(error: unknown): Refusal | null {
  if (!(error instanceof APIError)) return null;
  const { status, type, errorCode, apiMessage, headers } = error as APIError;
  if (status === undefined && type === null) return null;
  return {
    status: status ?? STATUS_OF_TYPE.get(type ?? '') ?? 500,
    code: errorCode ?? '',
    text: typeof apiMessage === 'string' ? apiMessage : type,
    // A stream's headers were sent before it failed, so they say nothing about the failure.
    headers: status === undefined ? undefined : headers,
  };
}

export function cloudRefusalIn(error: unknown): Refusal | null {
  const refusal = refusalIn(error);
  if (refusal?.text !== null) return refusal;
  return { ...refusal, text: cloudTextSchema.safeParse((error as APIError).error).data ?? null };
}
