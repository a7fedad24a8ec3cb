import type OpenAI from 'openai';
import type { ModelInfo } from '../../domain/model-catalog.js';
import type { AssistantMessage, ModelRequest, UserMessage } from '../../review/ports/model.js';
import { wellFormed } from '../transport/endpoint.js';
import type { Refusal } from '../transport/faults.js';

/** Only these three are common to the servers. */
const EFFORT = { low: 'low', medium: 'medium', high: 'high', xhigh: 'high', max: 'high' } as const;

/** How a server wants to be asked. No server announces this, so it is learned from what it refuses. */
export interface Dialect {
  /** Ollama silently ignores the newer name, and OpenAI's reasoning models refuse the older. */
  limitName: 'max_tokens' | 'max_completion_tokens';
  /** False leaves the length of the answer to the server, which has less room than was asked for. */
  limited: boolean;
  /** Some models take no effort, and some take tools only with reasoning turned off. */
  effort: 'asked' | 'omitted' | 'none';
  /** `required`, as a string: llama.cpp ignores an object, and vLLM refuses `auto` unless started for it. */
  toolRequired: boolean;
  strict: boolean;
  asksUsage: boolean;
}

export function paramsFor(
  request: ModelRequest,
  model: string,
  info: ModelInfo | undefined,
  dialect: Dialect,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const effort = dialect.effort === 'asked' ? EFFORT[request.effort] : dialect.effort;
  return {
    model,
    stream: true,
    ...(dialect.asksUsage && { stream_options: { include_usage: true } }),
    ...(dialect.limited && { [dialect.limitName]: Math.min(request.maxTokens, info?.max_output_tokens ?? Infinity) }),
    ...(effort !== 'omitted' && { reasoning_effort: effort }),
    // Every turn is a look-up or an answer, so some tool is always due.
    ...(dialect.toolRequired && { tool_choice: 'required' }),
    tools: request.tools.map(({ name, description, schema }) => ({
      type: 'function',
      function: { name, description, parameters: schema, ...(dialect.strict && { strict: true }) },
    })),
    messages: [
      { role: 'system', content: wellFormed(request.system) },
      ...request.messages.flatMap((message) => (message.role === 'user' ? fromUser(message) : fromAssistant(message))),
    ],
  };
}

function fromUser({ results, text }: UserMessage): OpenAI.ChatCompletionMessageParam[] {
  const answers = results.map(({ callId, text }) => ({
    role: 'tool' as const,
    tool_call_id: callId,
    content: wellFormed(text) || '(empty)',
  }));
  return text.trim() === '' ? answers : [...answers, { role: 'user', content: wellFormed(text) }];
}

function fromAssistant({ native }: AssistantMessage): OpenAI.ChatCompletionMessageParam[] {
  return [native as OpenAI.ChatCompletionAssistantMessageParam];
}

export function firstDialect(isOpenAi: boolean): Dialect {
  const limitName = isOpenAi ? 'max_completion_tokens' : 'max_tokens';
  return { limitName, limited: true, effort: 'asked', toolRequired: true, strict: true, asksUsage: true };
}

/** What to change after a refusal, or null when nothing would help. No change is ever undone, so this ends. */
export function concession(dialect: Dialect, { status, text }: Refusal): Partial<Dialect> | null {
  if (text === null || (status !== 400 && status !== 422)) return null;
  if (dialect.limited && /tokens'? is too large|in the completion|\d+ output tokens/i.test(text)) {
    return { limited: false };
  }
  if (dialect.limitName === 'max_tokens' && text.includes('max_completion_tokens')) {
    return { limitName: 'max_completion_tokens' };
  }
  if (dialect.effort !== 'none' && /reasoning|thinking/i.test(text)) {
    return { effort: dialect.effort === 'asked' ? 'omitted' : 'none' };
  }
  if (dialect.toolRequired && /tool.choice/i.test(text)) return { toolRequired: false };
  if (dialect.strict && /\bstrict\b|invalid schema/i.test(text)) return { strict: false };
  if (dialect.asksUsage && text.includes('stream_options')) return { asksUsage: false };
  return null;
}
