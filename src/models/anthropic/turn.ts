import type Anthropic from '@anthropic-ai/sdk';
import { z } from 'zod';
import type { Tokens } from '../../domain/usage.js';
import { unusable, type Answer } from '../reply.js';
import type { Reader } from '../transport/turn-taker.js';

const count = z.int().nonnegative();

const usageSchema = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_read_input_tokens: count.default(0),
  cache_creation_input_tokens: count.default(0),
});

/** Gathers the events of one response. The SDK's own helper is not used, because it repairs a cut tool call. */
export class StreamedTurn implements Reader {
  #ended = false;
  #stop: Anthropic.RawMessageDeltaEvent.Delta | undefined;
  readonly #usage: Record<string, unknown> = {};
  readonly #parts: { block: Anthropic.ContentBlock; json: string }[] = [];

  /** `fallback` is the model that is offered if this one refuses. */
  constructor(private readonly fallback: string | undefined) {}

  get tokens(): Tokens | null {
    const usage = usageSchema.safeParse(this.#usage).data;
    if (!usage) return null;
    return {
      input_tokens: usage.input_tokens,
      output_tokens: usage.output_tokens,
      cache_read_tokens: usage.cache_read_input_tokens,
      cache_write_tokens: usage.cache_creation_input_tokens,
    };
  }

  add(event: Anthropic.RawMessageStreamEvent): void {
    switch (event.type) {
      case 'message_start':
        this.#count(event.message.usage);
        break;
      case 'content_block_start':
        this.#parts.push({ block: event.content_block, json: '' });
        break;
      case 'content_block_delta':
        this.#extend(event);
        break;
      case 'content_block_stop':
        break;
      case 'message_delta':
        this.#stop = event.delta;
        this.#count(event.usage);
        break;
      case 'message_stop':
        this.#ended = true;
    }
  }

  reply(): Answer {
    if (!this.#ended || !this.#stop) throw new Error('the response ended early');

    switch (this.#stop.stop_reason) {
      case 'tool_use':
        return this.#turn(true);
      case 'end_turn':
      case 'stop_sequence':
      case 'pause_turn':
        return this.#turn(false);
      case 'max_tokens':
        return { kind: 'cut', limit: 'output' };
      case 'model_context_window_exceeded':
        return { kind: 'cut', limit: 'input' };
      case 'refusal':
        return this.#refusal(this.#stop.stop_details?.category ?? 'no category given');
      case 'schema_enforcement_failed':
        return unusable('The model could not fit its answer to the schema.');
      default:
        return unusable('The model stopped for an unknown reason.');
    }
  }

  /** Another model usually answers what a classifier stopped, unless the prompt itself is at fault. */
  #refusal(category: string): Answer {
    const fallback = category === 'reasoning_extraction' ? undefined : this.fallback;
    return { kind: 'unusable', reason: `The model refused to answer (${category}).`, ...(fallback && { fallback }) };
  }

  #count(usage: object | undefined): void {
    for (const [name, value] of Object.entries(usage ?? {})) if (value !== null) this.#usage[name] = value;
  }

  #extend({ index, delta }: Anthropic.RawContentBlockDeltaEvent): void {
    const part = this.#parts[index];
    if (!part) throw new Error('the response skipped a block');
    const { block } = part;
    if (delta.type === 'input_json_delta') part.json += delta.partial_json;
    else if (delta.type === 'text_delta' && block.type === 'text') block.text += delta.text;
    else if (delta.type === 'thinking_delta' && block.type === 'thinking') block.thinking += delta.thinking;
    else if (delta.type === 'signature_delta' && block.type === 'thinking') block.signature = delta.signature;
  }

  #turn(stoppedForTools: boolean): Answer {
    let native: Anthropic.ContentBlock[];
    try {
      native = this.#parts.map(({ block, json }) => (json ? { ...block, input: JSON.parse(json) as unknown } : block));
    } catch {
      return unusable("The model's tool call was not whole JSON.");
    }
    const calls = native
      .filter((block) => block.type === 'tool_use')
      .map(({ id, name, input }) => ({ id, name, input }));
    const calledTools = calls.length > 0;
    if (stoppedForTools !== calledTools) return unusable('The model did not finish its tool call.');
    return { kind: 'turn', message: { role: 'assistant', calls, native } };
  }
}
