import type { ModelInfo } from '../../domain/model-catalog.js';
import { counted } from '../../domain/text.js';
import type { Tokens } from '../../domain/usage.js';
import type { ModelReply, ModelRequest } from '../../review/ports/model.js';
import { billed, unusable, type Answer } from '../reply.js';
import { NotAStreamError, outcomeOfError, type Service } from './faults.js';
import type { Refusal } from './refusal.js';
import { retrier, type Attempt, type Timing } from './retry.js';

/** Gathers the events of one response. */
export interface Reader {
  /** As far as they have been reported. */
  readonly tokens: Tokens | null;
  add(event: unknown): void;
  /** Throws when the response was not whole. */
  reply(request: ModelRequest): Answer;
}

/** How to ask one model. No server announces the `Dialect` that it wants, so that is learned from what it refuses. */
interface Protocol<Dialect> {
  service: Service;
  /** The model, as a warning names it. */
  name: string;
  info: ModelInfo | undefined;
  dialect: Dialect;
  /** What to change after a refusal, or null when nothing would help. It must run out of changes. */
  concession(dialect: Dialect, refusal: Refusal & { text: string }, request: ModelRequest): Partial<Dialect> | null;
  /** In what way a review in this dialect is weaker than the one that was asked for, as the end of a sentence. */
  weakness(dialect: Dialect): string | null;
  /** Whether the length of an answer can be left to the server. `request.maxTokens` is then infinite. */
  limitIsOptional: boolean;
  open(request: ModelRequest, dialect: Dialect, signal: AbortSignal): Promise<Exchange>;
}

interface Exchange {
  data: AsyncIterable<unknown>;
  response: Response;
  reader: Reader;
}

/** What one turn has conceded so far. */
interface Concessions<Dialect> {
  changes: Partial<Dialect>;
  /** The server's limit on an answer, if it named one. */
  limit: number;
  /** The prompt leaves less room than was asked for. */
  crowded: boolean;
}

const ANSWER_LENGTH = /max_\w*tokens|(completion|output) tokens/i;
const NAMED_LIMIT = /(?:\[ ?\d+, ?|at most |or equal to \W?|<= ?|not exceed |\d > (?=\d+, which))(\d+)/i;
const CROWDED = /tokens'? is too large|in the completion|\d+ (output tokens|in the output)/i;

/** One turn is one streamed request: rephrased while the server refuses a part that can be spared, and retried. */
export function turnTaker<Dialect>(
  protocol: Protocol<Dialect>,
  timing: Timing,
): (request: ModelRequest, onStart?: () => void) => Promise<ModelReply> {
  const { service, name, info } = protocol;
  const retrying = retrier(timing);
  let learned = protocol.dialect;
  let learnedLimit = Infinity;
  let everAnswered = false;

  async function attempt(
    request: ModelRequest,
    deadline: AbortSignal,
    onStart: () => void,
    conceded: Concessions<Dialect>,
  ): Promise<Attempt> {
    const { changes, limit, crowded } = conceded;
    const dialect = { ...learned, ...changes };
    const wanted = Math.min(request.maxTokens, info?.max_output_tokens ?? Infinity);
    const maxTokens = crowded ? Infinity : Math.min(wanted, limit);
    let started: Reader | undefined;
    const calls = () => (started ? [billed(started.tokens, info)] : []);
    try {
      // The clouds' SDKs ignore the signal while they look for credentials.
      const opened = protocol.open({ ...request, maxTokens }, dialect, deadline);
      const { data, response, reader } = await Promise.race([opened, expiry(deadline)]);
      for await (const event of data) {
        reader.add(event);
        if (started) continue;
        // Only what the server has accepted is kept for the other turns.
        [started, everAnswered] = [reader, true];
        [learned, learnedLimit] = [{ ...learned, ...changes }, Math.min(learnedLimit, limit)];
        onStart();
      }
      // OpenAI's SDK ends a stream quietly when it is aborted.
      deadline.throwIfAborted();
      if (!started && !response.headers.get('content-type')?.includes('event-stream')) throw new NotAStreamError();

      const limited = limit < wanted ? `may answer in at most ${counted(limit, 'token')}, less than max-tokens` : null;
      const warnings = [protocol.weakness(dialect), limited].flatMap((what) => (what ? `${name} ${what}.` : []));
      const answer = reader.reply(request);
      if (limited && answer.kind === 'cut' && answer.limit === 'output') {
        return { ...unusable(`${name} ${limited}, and was cut off there; lower the effort.`), calls: calls() };
      }
      return { ...withWarnings(answer, warnings), calls: calls() };
    } catch (error) {
      const refusal = started ? null : service.refusalIn(error);
      const next = refusal && !refusal.transient && concede(refusal, conceded, dialect, { ...request, maxTokens });
      if (next) return attempt(request, deadline, onStart, next);
      const circumstances = { callSeconds: timing.callSeconds, everAnswered, timedOut: deadline.aborted };
      return { ...outcomeOfError(error, service, circumstances), calls: calls() };
    }
  }

  function concede(refusal: Refusal, conceded: Concessions<Dialect>, dialect: Dialect, sent: ModelRequest) {
    const text = refusal.text ?? '';
    const limit = ANSWER_LENGTH.test(text) ? Number(NAMED_LIMIT.exec(text)?.[1]) : NaN;
    if (!conceded.crowded && limit > 0 && limit < sent.maxTokens) return { ...conceded, limit };
    if (protocol.limitIsOptional && !conceded.crowded && CROWDED.test(text)) return { ...conceded, crowded: true };
    const change = protocol.concession(dialect, { ...refusal, text }, sent);
    return change && { ...conceded, changes: { ...conceded.changes, ...change } };
  }

  return (request, onStart = () => undefined) =>
    retrying((deadline) => attempt(request, deadline, onStart, { changes: {}, limit: learnedLimit, crowded: false }));
}

export function withWarnings<Reply extends Answer>(reply: Reply, added: readonly string[]): Reply {
  if (reply.kind !== 'turn' || added.length === 0) return reply;
  return { ...reply, message: { ...reply.message, warnings: [...(reply.message.warnings ?? []), ...added] } };
}

async function expiry(deadline: AbortSignal): Promise<never> {
  await new Promise((resolve) => deadline.addEventListener('abort', resolve));
  throw new Error('the deadline passed');
}
