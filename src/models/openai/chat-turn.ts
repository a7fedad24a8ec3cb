import { z } from 'zod';
import type { Tokens } from '../../domain/usage.js';
import type { ModelRequest } from '../../review/ports/model.js';
import { unusable, type Answer } from '../reply.js';
import { NotAStreamError } from '../transport/faults.js';
import type { Reader } from '../transport/turn-taker.js';
import { callsInText, jsonOf, wholeCalls, type SentCall } from './calls.js';
import { chatMessage } from './chat-request.js';
import { lostPrompt, tokensOf } from './usage.js';

type Fields = Record<string, unknown>;

const text = z.string().nullish();
const count = z.int().nonnegative();
const fieldsSchema = z.record(z.string(), z.unknown());

const callDeltaSchema = z.looseObject({
  index: z.int().nullish(),
  id: text,
  function: z.object({ name: text, arguments: z.unknown().optional() }).nullish(),
});

/** Mistral's reasoning models send parts, of which only some are text. */
const partsSchema = z.array(z.object({ text })).transform((parts) => parts.map((part) => part.text ?? '').join(''));

const deltaSchema = z.looseObject({
  content: z.union([text, partsSchema]).optional(),
  refusal: text,
  tool_calls: z.array(callDeltaSchema).nullish(),
});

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

/** Servers have many words for a turn that the model ended itself, with or without a call. */
const FINISHED = /^(stop(_sequence)?|eos(_token)?|end_turn|tool_(calls?|use)|function_call)$/i;

/** The fields that arrive a piece at a time. Any other string arrives whole, and may be repeated. */
const STREAMED_TEXT = /^(reasoning(_content|_text)?|thinking|text|summary)$/;

/**
 * Gathers the chunks of one chat completion. Fields that we do not know are kept, because servers want them back:
 * Gemini its signatures, DeepSeek and Kimi their reasoning.
 */
export class StreamedCompletion implements Reader {
  #finish: string | undefined;
  #usage: z.infer<typeof usageSchema> | undefined;
  #content = '';
  #refused = false;
  #others: Fields = {};
  readonly #calls: (SentCall & { index: number; others: Fields })[] = [];

  /** `mayDropPrompt` is false for a server that is known to refuse a prompt which does not fit. */
  constructor(private readonly mayDropPrompt: boolean) {}

  get tokens(): Tokens | null {
    if (!this.#usage) return null;
    const { prompt_tokens, completion_tokens, prompt_tokens_details } = this.#usage;
    return tokensOf(prompt_tokens, prompt_tokens_details?.cached_tokens, completion_tokens);
  }

  add(data: unknown): void {
    const chunk = chunkSchema.safeParse(data).data;
    if (!chunk) throw new NotAStreamError();
    const { delta, finish_reason } = chunk.choices?.[0] ?? {};
    const { content, refusal, tool_calls, ...others } = delta ?? {};
    this.#usage = chunk.usage ?? this.#usage;
    this.#finish = finish_reason || this.#finish;
    this.#content += content ?? '';
    this.#refused ||= Boolean(refusal);
    this.#others = joinFields(this.#others, others);
    for (const call of tool_calls ?? []) this.#extend(call);
  }

  reply(request: ModelRequest): Answer {
    if (this.#finish === undefined) throw new Error('the response ended early');
    const lost = this.mayDropPrompt && lostPrompt(request, this.tokens);
    if (lost) return lost;
    if (this.#finish.endsWith('length')) return { kind: 'cut', limit: 'output' };
    if (this.#refused || this.#finish === 'content_filter') return unusable('The model refused to answer.');
    if (!FINISHED.test(this.#finish)) return unusable('The model stopped for an unknown reason.');

    const inText = this.#calls.length === 0;
    const calls = inText ? callsInText(this.#content, request) : wholeCalls(this.#calls, request);
    if (!calls) return unusable("The model's tool call was not whole JSON.");
    const content = inText && calls.length > 0 ? '' : this.#content;
    const extras = this.#calls.map(({ others }) => others);
    const native = { ...this.#others, ...chatMessage(content, calls, extras) };
    return { kind: 'turn', message: { role: 'assistant', calls, native } };
  }

  /** Some servers give every call the index 0, or none, so a new id also starts a new call. */
  #extend({ index, id, function: part, ...others }: z.infer<typeof callDeltaSchema>): void {
    let call = this.#calls.findLast((known) => known.index === (index ?? 0));
    if (!call || (id && id !== call.id)) {
      call = { index: index ?? 0, id: id ?? '', name: '', json: '', others: {} };
      this.#calls.push(call);
    }
    call.name ||= part?.name ?? '';
    call.json += jsonOf(part?.arguments ?? '');
    call.others = joinFields(call.others, others);
  }
}

function joinFields(earlier: Fields, later: Fields): Fields {
  const added = Object.entries(later).filter(([, value]) => value !== null);
  return { ...earlier, ...Object.fromEntries(added.map(([key, value]) => [key, joined(key, earlier[key], value)])) };
}

function joined(key: string, earlier: unknown, later: unknown): unknown {
  if (typeof earlier === 'string' && typeof later === 'string') {
    return STREAMED_TEXT.test(key) ? earlier + later : later || earlier;
  }
  if (Array.isArray(earlier) && Array.isArray(later)) return later.reduce(withEntry, earlier);
  const [before, after] = [earlier, later].map((value) => fieldsSchema.safeParse(value).data);
  return before && after ? joinFields(before, after) : later;
}

/** In OpenRouter's `reasoning_details`, a piece of text continues the entry before it of the same type and index. */
function withEntry(list: unknown[], entry: unknown): unknown[] {
  const [last, next] = [list.at(-1), entry].map((value) => fieldsSchema.safeParse(value).data);
  const isText = Object.keys(last ?? {}).some((key) => STREAMED_TEXT.test(key));
  const continues = last && next && isText && last.type === next.type && last.index === next.index;
  return continues ? [...list.slice(0, -1), joinFields(last, next)] : [...list, entry];
}
