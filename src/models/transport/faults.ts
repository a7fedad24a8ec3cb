import { z } from 'zod';
import { messageOf } from '../../domain/errors.js';
import { counted } from '../../domain/text.js';
import type { Failure, FailureCause } from '../../review/ports/model.js';
import type { Endpoint } from './endpoint.js';
import type { Refusal } from './refusal.js';
import type { Fault } from './retry.js';

export type ApiRefusal = Refusal & { text: string };

/** What differs between providers when a request fails. */
export interface Service {
  /** As it starts a sentence. */
  name: string;
  /** Completes "something other than …". */
  api: string;
  /** Completes "check that the base URL …". */
  urlAdvice: string;
  endpoint: Endpoint;
  /** Null when the error is not a response. */
  refusalIn(error: unknown): Refusal | null;
  /** A failure that only the user can end, so that no further request is worth sending. */
  lastingFailure(refusal: ApiRefusal): Failure | null;
  /** What to say when the SDK finds no credentials of its own. */
  noCredentials?: string;
}

interface Circumstances {
  callSeconds: number;
  timedOut: boolean;
  /** Whether any request of the run has had a response. */
  everAnswered: boolean;
}

/** A successful response that is not an event stream, such as a gateway's login page. */
export class NotAStreamError extends Error {}

const NOT_THE_API: Refusal = { status: 200, code: '', text: null, transient: false, waitMs: undefined };
const TOO_LONG =
  /(prompt|input) is too long|context[ _](length|size|window)|maximum prompt length|input token count|model token limit|length of the messages|`inputs` tokens/i;
/** A content filter objects to one request, and says nothing about the key or the next request. */
const FILTERED = /content[ _](filter|management|policy)|moderation/i;
const NAMES_A_SETTING = /model|tokens/i;
const UNREACHABLE = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|Connect Timeout|certificate|tunnel/i;
const NO_CREDENTIALS = /^Failed to (resolve AWS|acquire Google OAuth) credentials/;

const causeSchema = z.object({ cause: z.unknown().optional(), code: z.string().optional().catch(undefined) });

/** Turns whatever a request threw into one sentence with the remedy, and says whether to try again. */
export function outcomeOfError(
  error: unknown,
  service: Service,
  circumstances: Circumstances,
): { kind: 'fault'; fault: Fault } | { kind: 'cut'; limit: 'input' } {
  const refusal = error instanceof NotAStreamError ? NOT_THE_API : service.refusalIn(error);
  if (!refusal) return { kind: 'fault', fault: connectionFault(error, service, circumstances) };
  const { status, code, text } = refusal;
  if (status === 413 || ([400, 422].includes(status) && TOO_LONG.test(`${code} ${text ?? ''}`))) {
    return { kind: 'cut', limit: 'input' };
  }
  return { kind: 'fault', fault: refusalFault(refusal, service) };
}

export function failure(cause: FailureCause, message: string): Failure {
  return { cause, message };
}

function refusalFault(refusal: Refusal, service: Service): Fault {
  const { status, code, transient, waitMs } = refusal;
  const { name, endpoint } = service;
  // These need no words, and a proxy that checks the key often sends none.
  const text = refusal.text ?? ([401, 402].includes(status) ? `HTTP ${status}` : null);
  if (text !== null && [400, 403].includes(status) && FILTERED.test(`${code} ${text}`)) {
    const what = `${name}'s content filter refused the request (${endpoint.quote(text)})`;
    return { failure: failure('rejected', `${what}; loosen the filter, or use another model.`), transient: false };
  }
  const lasting = text === null ? null : service.lastingFailure({ ...refusal, text });
  if (lasting) return { failure: lasting, transient: false, lasting: true };

  const said = text === null ? '' : ` (${endpoint.quote(text)})`;
  const answer = `HTTP ${status}${text === null ? '' : `: ${endpoint.quote(text)}`}`;
  const busy = status === 429 || status >= 500;
  const passing = (cause: FailureCause, message: string) => ({ failure: { cause, message }, transient, busy, waitMs });
  if (status === 429) {
    const wait = waitMs ? `in ${counted(Math.ceil(waitMs / 1000), 'second')}` : 'later';
    return passing(
      'rate-limit',
      `${name}'s rate limit was reached${said}; run again ${wait}, or have the limit raised.`,
    );
  }
  if (text === null || status === 404) {
    const what = `${endpoint.route} answered with something other than ${service.api} (${answer})`;
    return passing('network', `${what}; check any gateway, and that ${endpoint.variable} ${service.urlAdvice}.`);
  }
  if (status >= 500 || status === 408 || status === 409) {
    return passing('overloaded', `${name} is overloaded or failing (${answer}); run again later.`);
  }
  const remedy = NAMES_A_SETTING.test(text) ? '; check the model and max-tokens settings' : '';
  return passing('rejected', `${name} rejected the request${said}${remedy}.`);
}

function connectionFault(error: unknown, { endpoint, noCredentials }: Service, circumstances: Circumstances): Fault {
  const { timedOut, callSeconds, everAnswered } = circumstances;
  if (timedOut) {
    const what = `${endpoint.route} did not finish answering in ${counted(callSeconds, 'second')}`;
    return { failure: failure('network', `${what}; run again, or lower the effort.`), transient: false };
  }
  // The cause is left out, since it may quote a credentials file. Credentials that worked may renew at the next try.
  if (noCredentials && NO_CREDENTIALS.test(messageOf(error))) {
    return { failure: failure('bad-key', noCredentials), transient: everAnswered, lasting: true };
  }
  const why = rootCause(error);
  const what = `The connection to ${endpoint.route} failed (${endpoint.quote(why)})`;
  return {
    failure: failure('network', `${what}; check the network, any proxy and ${endpoint.variable}.`),
    transient: true,
    // An endpoint that has worked may come back. One that never did is not worth seconds for every unit.
    lasting: !everAnswered && UNREACHABLE.test(why),
  };
}

function rootCause(error: unknown): string {
  const { cause, code } = causeSchema.safeParse(error).data ?? {};
  if (cause) return rootCause(cause);
  return code?.startsWith('E') && !code.startsWith('ERR_') ? code : messageOf(error);
}
