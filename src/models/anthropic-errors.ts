import { APIError } from '@anthropic-ai/sdk';
import { closest } from 'fastest-levenshtein';
import { z } from 'zod';
import { MASK } from '../domain/defect-code.js';
import { messageOf } from '../domain/errors.js';
import type { ModelCatalog } from '../domain/model-catalog.js';
import { clip, collapseSpace, counted } from '../domain/text.js';
import type { FailureCause } from '../review/model.js';
import { NotAStreamError } from './anthropic-turn.js';
import { retryAdvice, type Fault } from './retry.js';

export interface Connection {
  apiKey: string;
  url: URL;
  proxy: string | null;
}

interface Context extends Connection {
  id: string;
  catalog: ModelCatalog;
  callSeconds: number;
  timedOut: boolean;
  /** Whether any request of the run has had a response. */
  everAnswered: boolean;
}

/** An error that the API, or something standing in front of it, sent. `text` is null when it is not the API's. */
interface Refusal {
  status: number;
  code: string;
  text: string | null;
  headers: Headers | undefined;
}

/** An error in mid-stream has a type and no status. */
const STATUS_OF_TYPE = new Map([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
  ['overloaded_error', 529],
]);

const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|Connect Timeout|certificate|tunnel/i;

const causeSchema = z.object({ cause: z.unknown().optional(), code: z.string().optional().catch(undefined) });

/** Turns whatever a request threw into one sentence with the remedy, and says whether to try again. */
export function outcomeOfError(
  error: unknown,
  context: Context,
): { kind: 'fault'; fault: Fault } | { kind: 'cut'; limit: 'input' } {
  const refusal = refusalIn(error);
  if (refusal?.status === 413 || (refusal?.status === 400 && /prompt is too long/i.test(refusal.text ?? ''))) {
    return { kind: 'cut', limit: 'input' };
  }
  return { kind: 'fault', fault: refusal ? refusalFault(refusal, context) : connectionFault(error, context) };
}

function refusalIn(error: unknown): Refusal | null {
  if (error instanceof NotAStreamError) return { status: 200, code: '', text: null, headers: undefined };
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

function refusalFault({ status, code, text, headers }: Refusal, context: Context): Fault {
  const advice = retryAdvice(status, headers);
  const passing = (cause: FailureCause, message: string) => ({ failure: { cause, message }, ...advice });

  if (status === 429 && !code.endsWith('spend_limit_reached')) {
    const wait = advice.retryAfterMs ? `in ${counted(Math.ceil(advice.retryAfterMs / 1000), 'second')}` : 'later';
    return passing('rate-limit', `Anthropic's rate limit was reached; run again ${wait}, or have the limit raised.`);
  }
  if (text === null || (status === 404 && !/model/i.test(text) && context.url.host !== 'api.anthropic.com')) {
    const what = `${routeOf(context)} answered with something other than the Anthropic API (HTTP ${status})`;
    return passing(
      'network',
      `${what}; check any gateway, and that ANTHROPIC_BASE_URL is the API's root, without /v1.`,
    );
  }
  const lasting = lastingFailure({ status, code, text }, context);
  if (lasting) return { failure: lasting, transient: false, lasting: true };
  if (status >= 500 || status === 408 || status === 409) {
    return passing('overloaded', `Anthropic is overloaded or failing (HTTP ${status}); run again later.`);
  }
  const why = quoted(text, context);
  return passing('rejected', `Anthropic rejected the request (${why}); check the model and max-tokens settings.`);
}

/** Failures that only the owner of the key can end. */
function lastingFailure(
  { status, code, text }: { status: number; code: string; text: string },
  context: Context,
): Fault['failure'] | null {
  const failure = (cause: FailureCause, message: string) => ({ cause, message });
  const says = (pattern: RegExp) => status === 400 && pattern.test(text);
  const model = quoted(context.id, context);

  if (code.endsWith('spend_limit_reached') || says(/(spend|spending|usage) limit/i)) {
    return failure(
      'spend-cap',
      'The Anthropic spend limit was reached; raise it in the Console, or wait for its reset.',
    );
  }
  if (status === 402 || says(/credit balance/i)) {
    return failure('no-credit', 'The Anthropic account has no credit; add some, or fix its billing, in the Console.');
  }
  if (says(/retention/i)) {
    const remedy = 'turn that on for the Anthropic organization, or set model to claude-opus-5-5';
    return failure('rejected', `${model} needs 30-day data retention; ${remedy}.`);
  }
  if (status === 401) {
    return failure('bad-key', 'Anthropic does not accept the API key; replace it with a current one from the Console.');
  }
  if (status === 403) {
    return failure('bad-key', `The API key was denied (${quoted(text, context)}); use one with access to ${model}.`);
  }
  if (status === 404) {
    const others = Object.keys(context.catalog.models).filter((known) => known !== context.id);
    const remedy = `change the model setting (the nearest known model is ${closest(context.id, others)})`;
    return failure('unknown-model', `Anthropic serves no model "${model}" to this key; ${remedy}.`);
  }
  return null;
}

function connectionFault(error: unknown, context: Context): Fault {
  if (context.timedOut) {
    const what = `${routeOf(context)} did not finish answering in ${counted(context.callSeconds, 'second')}`;
    return { failure: { cause: 'network', message: `${what}; run again, or lower the effort.` }, transient: false };
  }
  const why = rootCause(error);
  const what = `The connection to ${routeOf(context)} failed (${quoted(why, context)})`;
  return {
    failure: { cause: 'network', message: `${what}; check the network, any proxy and ANTHROPIC_BASE_URL.` },
    transient: true,
    // An endpoint that has worked may come back. One that never did is not worth seconds for every unit.
    lasting: !context.everAnswered && UNREACHABLE.test(why),
  };
}

function rootCause(error: unknown): string {
  const { cause, code } = causeSchema.safeParse(error).data ?? {};
  if (cause) return rootCause(cause);
  return code?.startsWith('E') && !code.startsWith('ERR_') ? code : messageOf(error);
}

function routeOf({ url, proxy }: Connection): string {
  return proxy === null ? url.host : `${url.host} (through the proxy ${new URL(proxy).host})`;
}

/** A server may repeat the key that it was sent. */
function quoted(text: string, { apiKey }: Connection): string {
  return clip(collapseSpace(text.replaceAll(apiKey, MASK)), 300).replace(/\.$/, '');
}
