import type OpenAI from 'openai';
import { z } from 'zod';
import type { AssistantMessage, ModelRequest, ToolCall, UserMessage } from '../../review/ports/model.js';
import { wellFormed } from '../transport/endpoint.js';
import { effortIn, type Dialect } from './dialect.js';

type Message = OpenAI.ChatCompletionMessageParam;

const KNOWN_FIELDS = ['role', 'content', 'tool_calls', 'id', 'type', 'function'];

/** A turn from the Responses API does not fit this, and is rebuilt from its calls. */
const nativeSchema = z.looseObject({ content: z.string(), tool_calls: z.array(z.looseObject({})).optional() });

export function chatParams(
  request: ModelRequest,
  model: string,
  dialect: Dialect,
): OpenAI.ChatCompletionCreateParamsStreaming {
  const effort = effortIn(dialect, request);
  return {
    model,
    stream: true,
    ...(dialect.asksUsage && { stream_options: { include_usage: true } }),
    ...(Number.isFinite(request.maxTokens) && { [dialect.limitName]: request.maxTokens }),
    ...(effort && { reasoning_effort: effort }),
    // Every turn is a look-up or an answer, so some tool is always due.
    ...(dialect.toolRequired && { tool_choice: 'required' }),
    tools: request.tools.map(({ name, description, schema }) => ({
      type: 'function',
      function: { name, description, parameters: schema, ...(dialect.strict && { strict: true }) },
    })),
    messages: [
      { role: 'system', content: wellFormed(request.system) },
      ...request.messages.flatMap((message) =>
        message.role === 'user' ? fromUser(message, dialect) : fromAssistant(message, dialect),
      ),
    ],
  };
}

/** The names of what goes back to the server without our knowing what it is. */
export function echoedFields({ messages }: ModelRequest): string[] {
  return messages
    .flatMap((message) => (message.role === 'assistant' && nativeSchema.safeParse(message.native).data) || [])
    .flatMap((native) => [native, ...(native.tool_calls ?? [])].flatMap((part) => Object.keys(part)))
    .filter((field) => !KNOWN_FIELDS.includes(field));
}

/** Arguments go back as clean JSON, which servers parse again for their chat template. `extras` are for each call. */
export function chatMessage(
  content: string,
  calls: readonly ToolCall[],
  extras: readonly object[] = [],
): OpenAI.ChatCompletionAssistantMessageParam {
  if (calls.length === 0) return { role: 'assistant', content: content.trim() || '(no answer)' };
  const tool_calls = calls.map(({ id, name, input }, index) => ({
    ...extras[index],
    id,
    type: 'function' as const,
    function: { name, arguments: JSON.stringify(input) },
  }));
  return { role: 'assistant', content, tool_calls };
}

function fromUser({ results, text }: UserMessage, { alternates }: Dialect): Message[] {
  const answers = results.map(({ callId, text }): Message => ({
    role: 'tool',
    tool_call_id: callId,
    content: wellFormed(text) || '(empty)',
  }));
  if (text.trim() === '') return answers;
  const between = alternates && answers.length > 0 ? [chatMessage('Noted.', [])] : [];
  return [...answers, ...between, { role: 'user', content: wellFormed(text) }];
}

function fromAssistant({ native, calls }: AssistantMessage, { echoes }: Dialect): Message {
  const known = nativeSchema.safeParse(native).data;
  return known && echoes ? (native as Message) : chatMessage(known?.content ?? '', calls);
}
