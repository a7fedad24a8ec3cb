import type OpenAI from 'openai';
import { z } from 'zod';
import { counted, grouped } from '../../domain/text.js';
import type { Tokens } from '../../domain/usage.js';
import type { ModelRequest, ToolCall } from '../../review/ports/model.js';
import { parseAnswer } from '../agent/answer.js';
import { unusable, type Answer } from '../reply.js';
import { NotAStreamError } from '../transport/faults.js';

const text = z.string().nullish();
const count = z.int().nonnegative();

const callDeltaSchema = z.object({
  index: z.int().nullish(),
  id: text,
  function: z.object({ name: text, arguments: z.unknown().optional() }).nullish(),
});

const deltaSchema = z.object({ content: text, refusal: text, tool_calls: z.array(callDeltaSchema).nullish() });

const usageSchema = z.object({
  // A server that does not count reports zero.
  prompt_tokens: z.int().positive(),
  completion_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count.nullish() }).nullish(),
});

const chunkSchema = z.object({
  choices: z.array(z.object({ delta: deltaSchema.nullish(), finish_reason: text })).nullish(),
  usage: usageSchema.nullish().catch(null),
});

/** Tokenizers split words, numbers and runs of punctuation further, and almost never join two of them. */
const PIECE = /[\p{L}\p{M}]{1,64}|\p{N}{1,64}|[^\s\p{L}\p{M}\p{N}]{2,64}/gu;

/** Room for a tokenizer that does join some. */
const TOLERANCE = 0.9;

const SMALLEST_CONTEXT = 2048;

interface PartialCall {
  index: number;
  id: string;
  name: string;
  json: string;
}

/** Gathers the chunks of one response. */
export class StreamedCompletion {
  started = false;
  #finish: string | undefined;
  #usage: z.infer<typeof usageSchema> | undefined;
  #content = '';
  #refused = false;
  readonly #calls: PartialCall[] = [];

  get tokens(): Tokens | null {
    if (!this.#usage) return null;
    const { prompt_tokens, completion_tokens, prompt_tokens_details } = this.#usage;
    const cached = Math.min(prompt_tokens_details?.cached_tokens ?? 0, prompt_tokens);
    return {
      input_tokens: prompt_tokens - cached,
      output_tokens: completion_tokens,
      cache_read_tokens: cached,
      cache_write_tokens: 0,
    };
  }

  add(data: unknown): void {
    const chunk = chunkSchema.safeParse(data).data;
    if (!chunk) throw new NotAStreamError();
    const { delta, finish_reason } = chunk.choices?.[0] ?? {};
    this.started = true;
    this.#usage = chunk.usage ?? this.#usage;
    this.#finish = finish_reason || this.#finish;
    this.#content += delta?.content ?? '';
    this.#refused ||= Boolean(delta?.refusal);
    for (const call of delta?.tool_calls ?? []) this.#extend(call);
  }

  /** Throws when the response was not a whole stream. */
  reply(response: Response, request: ModelRequest): Answer {
    if (!this.started && !response.headers.get('content-type')?.includes('event-stream')) throw new NotAStreamError();
    if (this.#finish === undefined) throw new Error('the response ended early');
    if (this.#finish === 'length') return { kind: 'cut', limit: 'output' };
    if (this.#refused || this.#finish === 'content_filter') return unusable('The model refused to answer.');
    // Servers disagree on which of the two follows a call.
    if (this.#finish !== 'stop' && this.#finish !== 'tool_calls') {
      return unusable('The model stopped for an unknown reason.');
    }

    const idAt = (position: number) => `call_${request.messages.length}_${position}`;
    if (this.#calls.length === 0) return this.#answerInText(idAt(0), request.answerTool);
    const calls: ToolCall[] = [];
    for (const [position, { id, name, json }] of this.#calls.entries()) {
      const parsed = parseAnswer(json, name);
      if ('problem' in parsed) return unusable("The model's tool call was not whole JSON.");
      calls.push({ id: id || idAt(position), name, input: parsed.input });
    }
    return turn(this.#content, calls);
  }

  /** Some servers give every call the index 0, or none, so a new id also starts a new call. */
  #extend({ index, id, function: part }: z.infer<typeof callDeltaSchema>): void {
    let call = this.#calls.findLast((known) => known.index === (index ?? 0));
    if (!call || (id && id !== call.id)) {
      call = { index: index ?? 0, id: id ?? '', name: '', json: '' };
      this.#calls.push(call);
    }
    const piece = part?.arguments ?? '';
    call.name ||= part?.name ?? '';
    call.json += typeof piece === 'string' ? piece : JSON.stringify(piece);
  }

  /** Where a call cannot be required, small models often write its input as their text. */
  #answerInText(id: string, answerTool: string): Answer {
    const parsed = parseAnswer(this.#content, answerTool);
    return 'input' in parsed ? turn('', [{ id, name: answerTool, input: parsed.input }]) : turn(this.#content, []);
  }
}

/** Arguments go back as clean JSON, which servers parse again for their chat template. */
function turn(content: string, calls: ToolCall[]): Answer {
  const tool_calls = calls.map(({ id, name, input }) => ({
    id,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(input) },
  }));
  const native: OpenAI.ChatCompletionAssistantMessageParam =
    calls.length > 0
      ? { role: 'assistant', content, tool_calls }
      : { role: 'assistant', content: content.trim() || '(no answer)' };
  return { kind: 'turn', message: { role: 'assistant', calls, native } };
}

/**
 * Ollama drops what does not fit its context and answers anyway, and only its count of the prompt shows it.
 * This gives the reply that takes the place of such an answer, or null when the prompt seems to have been read.
 */
export function lostPrompt({ system, messages }: ModelRequest, tokens: Tokens | null): Answer | null {
  if (!tokens) return null;
  const read = tokens.input_tokens + tokens.cache_read_tokens;
  const texts = messages.flatMap((message) =>
    message.role === 'user' ? [message.text, ...message.results.map((result) => result.text)] : [],
  );
  const least = [system, ...texts].reduce((sum, text) => sum + (text.match(PIECE)?.length ?? 0), 0);
  if (read < least * TOLERANCE) {
    const what = `The server read only ${counted(read, 'token')} of a prompt of at least ${grouped(least)}`;
    const remedy = 'give it a larger context (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=65536)';
    return { kind: 'failure', failure: { cause: 'rejected', message: `${what}; ${remedy}.` } };
  }
  // A smaller loss shows as a prompt that fills a usual context exactly. If that is chance, a split costs little.
  const fillsContext = [read, read + 1].some((size) => size >= SMALLEST_CONTEXT && Number.isInteger(Math.log2(size)));
  return fillsContext ? { kind: 'cut', limit: 'input' } : null;
}
