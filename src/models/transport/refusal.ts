import { z } from 'zod';

/** An error that the API, or something standing in front of it, sent. */
export interface Refusal {
  status: number;
  code: string;
  /** The server's own words. Null when it sent none, or a web page. */
  text: string | null;
  /** Whether sending the request again can work. */
  transient: boolean;
  /** How long the server asked us to wait. */
  waitMs: number | undefined;
}

/** Where servers put their words, or the next envelope. OpenRouter has a provider's own error in `metadata.raw`. */
const WORDY_KEYS = [
  ...['error', 'errors', 'fault', 'title', 'message', 'Message', 'error_description', 'faultstring', 'detail'],
  ...['metadata', 'raw', 'loc', 'msg'],
];

/** Gemini's `retryDelay`, or a sentence such as "try again in 1m20.5s". */
const NAMED_WAIT = /(?:retryDelay\W+|(?:try again|retry) (?:in|after) )((?:[\d.]+ ?[a-z]+)+)/i;
const MILLISECONDS = { ms: 1, milli: 1, h: 3_600_000, m: 60_000, s: 1000 };

const envelopeSchema = z.record(z.string(), z.unknown());

/** `headers` are undefined for an error in mid-stream: they were sent before it, so they say nothing about it. */
export function refusalOf(status: number, code: string, body: unknown, headers: Headers | undefined): Refusal {
  const told = headers?.get('x-should-retry');
  const byStatus = [408, 409, 429].includes(status) || status >= 500;
  return {
    status,
    code,
    text: [...new Set(wordsIn(body))].join(': ') || null,
    transient: told === 'true' || (told !== 'false' && byStatus),
    waitMs: retryAfter(headers) ?? waitNamedIn(JSON.stringify(body ?? null)),
  };
}

function wordsIn(body: unknown): string[] {
  if (Array.isArray(body)) return body.flatMap(wordsIn);
  if (typeof body !== 'string') {
    const envelope = envelopeSchema.safeParse(body).data;
    return envelope ? WORDY_KEYS.flatMap((key) => wordsIn(envelope[key])) : [];
  }
  try {
    return wordsIn(JSON.parse(body));
  } catch {
    return /^\s*(<|$)/.test(body) ? [] : [body];
  }
}

/** `retry-after` is seconds or a date. */
function retryAfter(headers: Headers | undefined): number | undefined {
  const value = headers?.get('retry-after');
  if (!value) return undefined;
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return ms >= 0 ? ms : undefined;
}

function waitNamedIn(text: string): number | undefined {
  const parts = [...(NAMED_WAIT.exec(text)?.[1] ?? '').matchAll(/([\d.]+) ?([a-z]+)/g)];
  const sizeOf = (unit: string) => Object.entries(MILLISECONDS).find(([start]) => unit.startsWith(start))?.[1] ?? 0;
  return parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * sizeOf(unit), 0) || undefined;
}
