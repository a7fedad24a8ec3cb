import { setTimeout as sleep } from 'node:timers/promises';

/** A first call that hangs holds the others up for no longer than this. */
const MAX_WAIT_MS = 30_000;

/**
 * A cached prefix is readable only once the response that wrote it has started, so simultaneous calls would all
 * pay for it. This lets the first call go alone until it reports its start or ends.
 */
export function warmUpGate(): <T>(call: (onStart: () => void) => Promise<T>) => Promise<T> {
  const opened = new AbortController();
  const open = () => {
    opened.abort();
  };
  let warm: Promise<void> | undefined;
  return async (call) => {
    if (warm) await warm;
    else warm = sleep(MAX_WAIT_MS, undefined, { signal: opened.signal }).catch(() => undefined);
    return call(open).finally(open);
  };
}
