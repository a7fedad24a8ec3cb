import { setMaxListeners } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import type { Call } from '../../domain/usage.js';
import type { Failure, ModelReply } from '../../review/ports/model.js';

/** Every transient fault gets these. They take seconds, so that a dead endpoint fails soon. */
const RETRIES = 3;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 16_000;
const FEW_SECONDS_MS = 5000;

/** How long a busy provider is waited for. Rate limits are counted by the minute. */
const PATIENCE_MS = 60_000;

/** A failed request, with what is known about the next one. */
export interface Fault {
  failure: Failure;
  /** Whether sending it again can work. */
  transient: boolean;
  /** The provider is there, but overloaded or limiting our rate. */
  busy?: boolean;
  /** How long the provider asked us to wait. */
  waitMs?: number | undefined;
  /** Every other request of the run would fail in the same way. */
  lasting?: boolean;
}

export type Attempt = ModelReply | { kind: 'fault'; fault: Fault; calls: Call[] };

export interface Timing {
  /** For one turn, with all its attempts. */
  callSeconds: number;
  /** False waits only a few seconds for a busy provider. */
  patient?: boolean | undefined;
  /** Takes the place of the real wait between attempts. */
  sleep?: ((ms: number) => Promise<void>) | undefined;
}

/** One turn's attempts so far. */
interface History {
  retries: number;
  billed: number;
  waitedMs: number;
}

type Retrier = (attempt: (deadline: AbortSignal) => Promise<Attempt>) => Promise<ModelReply>;

/**
 * Repeats each attempt that is given to it through transient faults, for at most `callSeconds`.
 * Once a lasting fault has ended one, no further attempt is made for any.
 */
export function retrier({ callSeconds, patient = true, sleep = setTimeout }: Timing): Retrier {
  let lasting: Failure | undefined;
  // Until the provider answers again, so that an outage costs a minute for the run and not for each unit.
  let waitedInVain = false;
  return async (attempt) => {
    const deadline = AbortSignal.timeout(callSeconds * 1000);
    // Each attempt listens to it, and Node would warn of a leak at the eleventh.
    setMaxListeners(Infinity, deadline);
    const calls: Call[] = [];
    let [waitedMs, workedMs] = [0, 0];
    for (let retries = 0; !lasting; retries++) {
      const startedAt = performance.now();
      const result = await attempt(deadline);
      workedMs += performance.now() - startedAt;
      calls.push(...result.calls);
      if (result.kind !== 'fault') {
        waitedInVain = false;
        return { ...result, calls };
      }

      const { fault } = result;
      const delay = delayAfter(fault, { retries, billed: calls.length, waitedMs }, patient && !waitedInVain);
      const leftMs = callSeconds * 1000 - workedMs - waitedMs;
      if (delay === null || delay >= Math.min(leftMs, patient ? Infinity : FEW_SECONDS_MS)) {
        if (fault.lasting) lasting = fault.failure;
        waitedInVain ||= waitedMs >= PATIENCE_MS;
        return { kind: 'failure', failure: fault.failure, calls };
      }
      await sleep(delay);
      waitedMs += delay;
    }
    return { kind: 'failure', failure: lasting, calls };
  };
}

function delayAfter(fault: Fault, { retries, billed, waitedMs }: History, patient: boolean): number | null {
  const waitsOn = patient && fault.busy && waitedMs < PATIENCE_MS;
  if (!fault.transient || billed > RETRIES || (retries >= RETRIES && !waitsOn)) return null;
  // Jitter keeps parallel calls that failed together from returning together.
  const backoff = Math.min(FIRST_WAIT_MS * 2 ** retries, LONGEST_WAIT_MS) * (1 - Math.random() / 4);
  // Attempts that fail in mid-stream are paid for, so the few that are allowed are spread over the minute.
  const spread = waitsOn && billed > 1 ? PATIENCE_MS / (RETRIES - 1) : 0;
  return Math.max(backoff, spread, fault.waitMs ?? 0);
}
