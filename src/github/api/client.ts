import { randomUUID } from 'node:crypto';
import { defaults, getOctokitOptions } from '@actions/github/lib/utils';
import { throttling } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import Bottleneck from 'bottleneck/light.js';
import { MASK } from '../../domain/defect-code.js';
import { refusalOf, RETRIES } from './request.js';

export interface Connection {
  apiUrl: string;
  /** Empty for public data alone. */
  token: string;
  repo: { owner: string; repo: string };
  /** Every wait goes through this. */
  sleep: (milliseconds: number) => Promise<void>;
  /** For one request, its body included. */
  timeoutSeconds?: number;
}

export interface GitHub {
  octokit: Octokit;
  repo: Connection['repo'];
  /** Lets time pass after a failure, given how many retries came before. */
  backOff: (retries: number) => Promise<void>;
  /** Request options that leave the response's body as a stream. */
  streamed: { fetch: typeof fetch; parseSuccessResponseBody: false };
}

/** For all the waits between the retries of a run's requests. */
const MAX_WAIT_SECONDS = 180;

/** Failures are thrown and explained by the caller. Octokit would also print them, with untrusted text. */
const ignore = () => undefined;
const SILENT = { debug: ignore, info: ignore, warn: ignore, error: ignore };

export function connectGitHub({ apiUrl, token, repo, sleep, timeoutSeconds = 60 }: Connection): GitHub {
  const send = timed(proxiedFetch(apiUrl), timeoutSeconds);
  let secondsLeft = MAX_WAIT_SECONDS;
  const waitIfAllowed = async (seconds: number, retries: number) => {
    if (retries >= RETRIES || seconds > secondsLeft) return false;
    secondsLeft -= seconds;
    await sleep(seconds * 1000);
    return true;
  };
  // The plugin awaits the answer, though its types do not say so.
  const onLimit = (seconds: number, _request: unknown, _octokit: unknown, retries: number): unknown =>
    waitIfAllowed(seconds, retries);

  // Octokit would pause up to three seconds between writes. A run makes only a few, and obeys GitHub if told to wait.
  const write = new Bottleneck.Group({ maxConcurrent: 1 });

  const options = {
    baseUrl: apiUrl,
    userAgent: 'lazycoder',
    log: SILENT,
    request: { fetch: buffered(send, token), log: SILENT },
    // `onLimit` has waited by the time it answers, so the plugin must not wait again.
    throttle: {
      id: randomUUID(),
      write,
      notifications: write,
      onRateLimit: onLimit,
      onSecondaryRateLimit: onLimit,
      retryAfterBaseValue: 0,
    },
  };
  const octokit = new (Octokit.plugin(throttling))(token ? getOctokitOptions(token, options) : options);

  octokit.hook.wrap('request', async (request, options) => {
    for (let retries = 0; ; retries++) {
      try {
        return await request(options);
      } catch (error) {
        const seconds = secondsBeforeRetry(error, isRepeatable(options), backoffSeconds(retries));
        if (seconds === null || !(await waitIfAllowed(seconds, retries))) throw error;
      }
    }
  });

  const backOff = (retries: number) => sleep(backoffSeconds(retries) * 1000);
  return { octokit, repo, backOff, streamed: { fetch: send, parseSuccessResponseBody: false } };
}

function backoffSeconds(retries: number): number {
  return 2 ** retries;
}

/** GraphQL is asked only to read, and to resolve or reopen a thread. */
function isRepeatable({ method, url }: { method: string; url: string }): boolean {
  return method === 'GET' || url.endsWith('/graphql');
}

/** A write that failed may still have happened, so it is repeated only when GitHub turned it away with a 429. */
function secondsBeforeRetry(error: unknown, repeatable: boolean, backoff: number): number | null {
  const refusal = refusalOf(error);
  if (refusal?.status === 429) return refusal.retryAfter;
  return refusal && refusal.status >= 500 && repeatable ? (refusal.retryAfter ?? backoff) : null;
}

/** @actions/github applies the runner's proxy variables, but works them out for GITHUB_API_URL alone. */
function proxiedFetch(apiUrl: string): typeof fetch {
  return defaults.baseUrl === apiUrl ? (defaults.request?.fetch as typeof fetch) : fetch;
}

function timed(send: typeof fetch, seconds: number): typeof fetch {
  return (url, options) => send(url, { ...options, signal: AbortSignal.timeout(seconds * 1000) });
}

/**
 * Octokit reads a body that breaks off as an empty one, which would turn a lost diff into an empty change.
 * A refusal loses the token here, before a quotation can cut it into a piece that no later mask would know.
 */
function buffered(send: typeof fetch, token: string): typeof fetch {
  return async (url, options) => {
    const response = await send(url, options);
    if (!response.body) return response;
    const { status, statusText } = response;
    const asItIs = response.ok || token === '';
    const body = asItIs ? await response.arrayBuffer() : (await response.text()).replaceAll(token, MASK);
    return new Response(body, { status, statusText, headers: [...response.headers] });
  };
}
