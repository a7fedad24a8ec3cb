import type Anthropic from '@anthropic-ai/sdk';
import type { ModelInfo } from '../../domain/model-catalog.js';
import { EFFORTS, type Effort } from '../../domain/options.js';
import type { AssistantMessage, ModelRequest, UserMessage } from '../../review/ports/model.js';
import { wellFormed } from '../transport/endpoint.js';

const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const;

/** Current models refuse a temperature and a forced tool choice, so neither is sent. */
export function paramsFor(
  request: ModelRequest,
  model: string,
  info: ModelInfo | undefined,
): Anthropic.MessageCreateParamsStreaming {
  const effort = nearestEffort(request.effort, info?.efforts ?? []);
  // The newest message is cached for the next turn. The one before it is marked too, because a breakpoint
  // looks back only 20 blocks and a turn of many look-ups has more.
  const isCached = (index: number) => index >= request.messages.length - 3;
  return {
    model,
    stream: true,
    max_tokens: Math.min(request.maxTokens, info?.max_output_tokens ?? Infinity),
    ...(effort && { output_config: { effort } }),
    tool_choice: { type: 'auto' },
    tools: request.tools.map(({ name, description, schema }) => ({
      name,
      description,
      input_schema: { ...schema, type: 'object' },
      strict: true,
    })),
    system: [{ type: 'text', text: wellFormed(request.system), ...BREAKPOINT }],
    messages: request.messages.map((message, index) => ({
      role: message.role,
      content: message.role === 'user' ? userContent(message, isCached(index)) : assistantContent(message),
    })),
  };
}

/** A tie goes to the weaker, cheaper one. */
function nearestEffort(wanted: Effort, supported: readonly Effort[]): Effort | undefined {
  const distance = (effort: Effort) => Math.abs(EFFORTS.indexOf(effort) - EFFORTS.indexOf(wanted));
  return EFFORTS.filter((effort) => supported.includes(effort)).sort((a, b) => distance(a) - distance(b))[0];
}

function userContent({ results, text }: UserMessage, cached: boolean): Anthropic.ContentBlockParam[] {
  const blocks: (Anthropic.ToolResultBlockParam | Anthropic.TextBlockParam)[] = results.map((result) => ({
    type: 'tool_result',
    tool_use_id: result.callId,
    content: wellFormed(result.text) || '(empty)',
    is_error: result.isError,
  }));
  if (text.trim() !== '') blocks.push({ type: 'text', text: wellFormed(text) });
  return blocks.map((block, index) => (cached && index === blocks.length - 1 ? { ...block, ...BREAKPOINT } : block));
}

/** The API can send a turn that it will not take back: one that is blank or ends in thinking. */
function assistantContent({ native }: AssistantMessage): Anthropic.ContentBlockParam[] {
  const blocks = (native as Anthropic.ContentBlockParam[]).filter(
    (block) => block.type !== 'text' || block.text.trim() !== '',
  );
  const last = blocks.at(-1)?.type;
  return last === 'text' || last === 'tool_use' ? blocks : [...blocks, { type: 'text', text: '(no answer)' }];
}
