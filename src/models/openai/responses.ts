import { APIError, type OpenAI } from 'openai';
import { z } from 'zod';
import type { Tokens } from '../../domain/usage.js';
import type { Message, ModelRequest } from '../../review/ports/model.js';
import { unusable, type Answer } from '../reply.js';
import { wellFormed } from '../transport/endpoint.js';
import { NotAStreamError } from '../transport/faults.js';
import type { Reader } from '../transport/turn-taker.js';
import { callsInText, wholeCalls } from './calls.js';
import { effortIn, type Dialect } from './dialect.js';
import { tokensOf } from './usage.js';

type Item = OpenAI.Responses.ResponseInputItem;

const count = z.int().nonnegative();

const usageSchema = z.object({
  input_tokens: z.int().positive(),
  output_tokens: count,
  input_tokens_details: z.object({ cached_tokens: count.nullish() }).nullish(),
});

const responseSchema = z.object({
  output: z.array(z.looseObject({ type: z.string() })).nullish(),
  usage: usageSchema.nullish().catch(null),
  incomplete_details: z.object({ reason: z.string().nullish() }).nullish(),
  error: z.looseObject({}).nullish(),
});

const eventSchema = z.looseObject({ type: z.string(), response: responseSchema.optional() });
const callSchema = z.object({ call_id: z.string(), name: z.string(), arguments: z.string() });
const partsSchema = z.array(z.object({ type: z.string(), text: z.string().default('') })).catch([]);

/** The last event of a stream holds the whole response. */
const LAST_EVENTS = ['response.completed', 'response.incomplete', 'response.failed'];

/** OpenAI is asked to store nothing, so the model's reasoning travels with each turn, encrypted. */
export function responsesParams(
  request: ModelRequest,
  model: string,
  dialect: Dialect,
): OpenAI.Responses.ResponseCreateParamsStreaming {
  const effort = effortIn(dialect, request);
  return {
    model,
    stream: true,
    store: false,
    ...(Number.isFinite(request.maxTokens) && { max_output_tokens: request.maxTokens }),
    ...(effort && { reasoning: { effort } }),
    ...(dialect.echoes && { include: ['reasoning.encrypted_content'] }),
    ...(dialect.toolRequired && { tool_choice: 'required' }),
    tools: request.tools.map(({ name, description, schema }) => ({
      type: 'function',
      name,
      description,
      parameters: schema,
      strict: dialect.strict,
    })),
    instructions: wellFormed(request.system),
    input: request.messages.flatMap((message) => itemsOf(message, dialect)),
  };
}

function itemsOf(message: Message, { echoes }: Dialect): Item[] {
  if (message.role === 'user') {
    const results = message.results.map(({ callId, text }): Item => ({
      type: 'function_call_output',
      call_id: callId,
      output: wellFormed(text) || '(empty)',
    }));
    return message.text.trim() === '' ? results : [...results, { role: 'user', content: wellFormed(message.text) }];
  }
  if (echoes && Array.isArray(message.native)) return message.native as Item[];
  if (message.calls.length === 0) return [{ role: 'assistant', content: '(no answer)' }];
  return message.calls.map(({ id, name, input }) => ({
    type: 'function_call',
    call_id: id,
    name,
    arguments: JSON.stringify(input),
  }));
}

export class StreamedResponse implements Reader {
  #last: (z.infer<typeof responseSchema> & { event: string }) | undefined;

  get tokens(): Tokens | null {
    const usage = this.#last?.usage;
    return usage ? tokensOf(usage.input_tokens, usage.input_tokens_details?.cached_tokens, usage.output_tokens) : null;
  }

  add(data: unknown): void {
    const event = eventSchema.safeParse(data).data;
    if (!event) throw new NotAStreamError();
    if (event.type === 'error') throw new APIError(undefined, event, undefined, undefined);
    if (LAST_EVENTS.includes(event.type)) this.#last = { ...event.response, event: event.type };
  }

  reply(request: ModelRequest): Answer {
    if (!this.#last) throw new Error('the response ended early');
    const { event, error, incomplete_details } = this.#last;
    if (event === 'response.failed') throw new APIError(undefined, error ?? {}, undefined, undefined);
    if (incomplete_details?.reason === 'max_output_tokens') return { kind: 'cut', limit: 'output' };

    const output = this.#last.output ?? [];
    const parts = output.flatMap((item) => (item.type === 'message' ? partsSchema.parse(item.content) : []));
    if (incomplete_details?.reason === 'content_filter' || parts.some(({ type }) => type === 'refusal')) {
      return unusable('The model refused to answer.');
    }
    if (event !== 'response.completed') return unusable('The model stopped for an unknown reason.');

    const made = z.array(callSchema).safeParse(output.filter(({ type }) => type === 'function_call')).data;
    const calls =
      made &&
      wholeCalls(
        made.map(({ call_id: id, name, arguments: json }) => ({ id, name, json })),
        request,
      );
    if (!calls) return unusable("The model's tool call was not whole JSON.");
    if (calls.length > 0) return { kind: 'turn', message: { role: 'assistant', calls, native: output } };

    // The API takes back neither a result for a call that was only text, nor reasoning that led to nothing.
    const written = callsInText(parts.map(({ text }) => text).join(''), request);
    const native = written.length === 0 && output.at(-1)?.type === 'message' ? output : null;
    return { kind: 'turn', message: { role: 'assistant', calls: written, native } };
  }
}
