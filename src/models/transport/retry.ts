import { setTimeout } from 'node:timers/promises';
import type { Call } from '../../domain/usage.js';
import type { Failure, ModelReply } from '../../review/ports/model.js';

/** The waits between attempts when the provider names none. Short, so that a dead endpoint fails in seconds. */
const BACKOFF_MS = [500, 1000, 2000];

/** A failed request, with what is known about the next one. */
export interface Fault {
  failure: Failure;
  /** Whether sending it again can work. */
  transient: boolean;
  /** How long the provider asked us to wait. */
  retryAfterMs?: number | undefined;
  /** Every other request of the run would fail in the same way. */
  lasting?: boolean;
}

export type Attempt = ModelReply | { kind: 'fault'; fault: Fault; calls: Call[] };

export interface Timing {
  /** For one turn, with all its attempts. */
  callSeconds: number;
  /** Takes the place of the real wait between attempts. */
  sleep?: ((ms: number) => Promise<void>) | undefined;
}

type Retrier = (attempt: (deadline: AbortSignal) => Promise<Attempt>) => Promise<ModelReply>;

/**
 * Repeats each attempt that is given to it through transient faults, for at most `callSeconds`.
 * Once a lasting fault has ended one, no further attempt is made for any.
 */
export function retrier({ callSeconds, sleep = setTimeout }: Timing): Retrier {
  let lasting: Failure | undefined;
  return async (attempt) => {
    const endsAt = performance.now() + callSeconds * 1000;
    const deadline = AbortSignal.timeout(callSeconds * 1000);
    const calls: Call[] = [];
    for (let retries = 0; !lasting; retries++) {
      const result = await attempt(deadline);
      calls.push(...result.calls);
      if (result.kind !== 'fault') return { ...result, calls };

      const delay = delayAfter(result.fault, retries);
      if (delay === null || performance.now() + delay >= endsAt) {
        if (result.fault.lasting) lasting = result.fault.failure;
        return { kind: 'failure', failure: result.fault.failure, calls };
      }
      await sleep(delay);
    }
    return { kind: 'failure', failure: lasting, calls };
  };
}

function delayAfter({ transient, retryAfterMs }: Fault, retries: number): number | null {
  const backoff = BACKOFF_MS[retries];
  if (!transient || backoff === undefined) return null;
  // Jitter keeps parallel calls that failed together from returning together.
  return retryAfterMs ?? backoff * (1 - Math.random() / 4);
}

/** What a response says about repeating its request. Headers overrule the status. */
export function retryAdvice(status: number, headers: Headers | undefined): Pick<Fault, 'transient' | 'retryAfterMs'> {
  const told = headers?.get('x-should-retry');
  const byStatus = [408, 409, 429].includes(status) || status >= 500;
  return { transient: told === 'true' || (told !== 'false' && byStatus), retryAfterMs: retryAfterMs(headers) };
}

/** `retry-after` is seconds or a date. */
function retryAfterMs(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after');
  if (!value) return undefined;
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return ms >= 0 ? ms : undefined;
}
