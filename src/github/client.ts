import { defaults, getOctokitOptions } from '@actions/github/lib/utils';
import { throttling } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import Bottleneck from 'bottleneck/light.js';
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { MASK } from '../domain/defect-code.js';
import { refusalOf } from './failure.js';

export interface Connection {
  apiUrl: string;
  token: string;
  repo: { owner: string; repo: string };
}

export interface Patience {
  /** For one request, its body included. */
  timeoutSeconds: number;
  /** Before the first retry; each later one waits twice as long. */
  backoffSeconds: number;
  /** For all the waits of a run that GitHub asks for. */
  waitSeconds: number;
}

export interface GitHub {
  octokit: Octokit;
  repo: Connection['repo'];
  /** The seconds to let pass after a failure, given how many retries came before. */
  backoff: (retries: number) => number;
  /** Request options that leave the response's body as a stream. */
  streamed: { fetch: typeof fetch; parseSuccessResponseBody: false };
}

const PATIENCE: Patience = { timeoutSeconds: 60, backoffSeconds: 1, waitSeconds: 180 };
const RETRIES = 2;

/** Failures are thrown and explained by the caller. Octokit would also print them, with untrusted text. */
const ignore = () => undefined;
const SILENT = { debug: ignore, info: ignore, warn: ignore, error: ignore };

export function connectGitHub({ apiUrl, token, repo }: Connection, patience = PATIENCE): GitHub {
  const send = timed(proxiedFetch(apiUrl), patience.timeoutSeconds);
  const backoff = (retries: number) => patience.backoffSeconds * 2 ** retries;
  let secondsLeft = patience.waitSeconds;
  const mayWait = (seconds: number, retries: number) => {
    if (retries >= RETRIES || seconds > secondsLeft) return false;
    secondsLeft -= seconds;
    return true;
  };
  const onLimit = (seconds: number, _request: unknown, _octokit: unknown, retries: number) => mayWait(seconds, retries);

  // Octokit would pause up to three seconds between writes. A run makes only a few, and obeys GitHub if told to wait.
  const write = new Bottleneck.Group({ maxConcurrent: 1 });

  const octokit = new (Octokit.plugin(throttling))(
    getOctokitOptions(token, {
      baseUrl: apiUrl,
      userAgent: 'lazycoder',
      log: SILENT,
      request: { fetch: buffered(send, token), log: SILENT },
      throttle: { id: randomUUID(), write, notifications: write, onRateLimit: onLimit, onSecondaryRateLimit: onLimit },
    }),
  );

  octokit.hook.wrap('request', async (request, options) => {
    for (let retries = 0; ; retries++) {
      try {
        return await request(options);
      } catch (error) {
        const seconds = secondsBeforeRetry(error, isRepeatable(options), backoff(retries));
        if (seconds === null || !mayWait(seconds, retries)) throw error;
        await sleep(seconds * 1000);
      }
    }
  });

  return { octokit, repo, backoff, streamed: { fetch: send, parseSuccessResponseBody: false } };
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
    const body = response.ok ? await response.arrayBuffer() : (await response.text()).replaceAll(token, MASK);
    return new Response(body, { status, statusText, headers: [...response.headers] });
  };
}
