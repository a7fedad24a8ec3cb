import type OpenAI from 'openai';
import type { ModelInfo } from '../domain/model-catalog.js';
import type { AssistantMessage, ModelRequest, UserMessage } from '../review/ports/model.js';
import type { Dialect } from './openai-dialect.js';
import { wellFormed } from './well-formed.js';

/** Only these three are common to the servers. */
const EFFORT = { low: 'low', medium: 'medium', high: 'high', xhigh: 'high', max: 'high' } as const;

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
