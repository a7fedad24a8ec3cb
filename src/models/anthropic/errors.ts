import { APIError } from '@anthropic-ai/sdk';
import type { Failure } from '../../review/ports/model.js';
import { failure } from '../transport/faults.js';
import { refusalOf, type Refusal } from '../transport/refusal.js';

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

export function refusalIn(error: unknown): Refusal | null {
  if (!(error instanceof APIError)) return null;
  const { status, type, errorCode, headers, error: body } = error as APIError;
  if (status === undefined && type === null) return null;
  const refusal =
    status === undefined
      ? refusalOf(STATUS_OF_TYPE.get(type ?? '') ?? 500, errorCode ?? '', body, undefined)
      : refusalOf(status, errorCode ?? '', body, headers);
  return { ...refusal, text: refusal.text ?? type };
}

/** The newest models are served only to those who let their requests be kept. Each host has its own switch. */
export function retentionFailure(model: string, optIn: string): Failure {
  const remedy = `${optIn}, or set model to claude-opus-5-5, which needs none`;
  return failure('rejected', `${model} needs 30-day data retention; ${remedy}.`);
}
