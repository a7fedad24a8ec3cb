import { setTimeout as sleep } from 'node:timers/promises';
import { startAnthropic } from '../__tests__/support/anthropic-stand-in.js';

/** Every answer starts after `start` milliseconds, which is when its prompt is cached, and ends after `whole`. */
export const DELAY = { start: 50, whole: 250 };

/** The Anthropic stand-in with a fixed delay. `traffic` sums up what it has been asked. */
export async function startSlowModel(reviewer) {
  const waits = [];
  const server = await startAnthropic({
    async answer(request) {
      const from = performance.now();
      const after = sleep(DELAY.whole).then(() => waits.push({ from, to: performance.now() }));
      await sleep(DELAY.start);
      return { ...reviewer(request), after };
    },
  });
  return { ...server, traffic: () => ({ ...volumeOf(server.requests), ...timingOf(waits) }) };
}

function volumeOf(requests) {
  const sum = (valueOf) => requests.reduce((total, request) => total + valueOf(request), 0);
  const cached = sum(({ usage }) => usage.cache_read_input_tokens);
  const fresh = sum(({ usage }) => usage.input_tokens + usage.cache_creation_input_tokens);
  return { calls: requests.length, bytes: sum(({ bytes }) => bytes), cachedShare: cached / (cached + fresh) };
}

/** `trips` is the longest chain of calls that do not overlap, and `waited` the time with any call open. */
function timingOf(waits) {
  let [trips, chainEnd, waited, coveredTo] = [0, 0, 0, 0];
  for (const { from, to } of waits.toSorted((a, b) => a.from - b.from)) {
    if (from >= chainEnd) [trips, chainEnd] = [trips + 1, to];
    waited += Math.max(0, to - Math.max(from, coveredTo));
    coveredTo = Math.max(coveredTo, to);
  }
  return { trips, waited };
}
