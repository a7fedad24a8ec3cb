import type Anthropic from '@anthropic-ai/sdk';
import type { ModelInfo } from '../../domain/model-catalog.js';
import { EFFORTS, type Effort } from '../../domain/options.js';
import type { AssistantMessage, ModelRequest, UserMessage } from '../../review/ports/model.js';
import { wellFormed } from '../transport/endpoint.js';

const BREAKPOINT = { cache_control: { type: 'ephemeral' } } as const;

/** For a model that the catalog lacks. Every model that takes an effort takes these. */
const COMMON_EFFORTS = ['low', 'medium', 'high'] as const;

/** How a host of the Messages API wants a model to be asked. */
export interface Dialect {
  /** The clouds refuse strict tools by policy or by model. Answers are validated here either way. */
  strict: boolean;
  /** `default` is for models that think without being asked to. */
  thinking: 'default' | 'adaptive' | 'off';
  takesEffort: boolean;
  /** Of the API, when it is not the SDK's. */
  version: string | undefined;
}

export function firstDialect(info: ModelInfo | undefined, version: string | undefined): Dialect {
  return { strict: true, thinking: info ? (info.thinking ?? 'default') : 'adaptive', takesEffort: true, version };
}

/** No change is ever undone, so this ends. */
export function concession(dialect: Dialect, text: string, olderVersion: string | undefined): Partial<Dialect> | null {
  if (dialect.strict && /\bstrict\b|structured.output/i.test(text)) return { strict: false };
  if (dialect.version !== olderVersion && /(anthropic|api).version/i.test(text)) return { version: olderVersion };
  if (dialect.thinking === 'adaptive' && /adaptive|^thinking[.:]/i.test(text)) return { thinking: 'off' };
  if (dialect.takesEffort && /\beffort\b|output_config/i.test(text)) return { takesEffort: false };
  return null;
}

export function weakness({ thinking, takesEffort }: Dialect): string | null {
  if (thinking === 'off') return 'reviewed without reasoning, because it does not take adaptive thinking';
  return takesEffort ? null : 'reviewed at its default effort, because the server refuses the setting';
}

/** Current models refuse a temperature and a forced tool choice, so neither is sent. */
export function paramsFor(
  request: ModelRequest,
  model: string,
  info: ModelInfo | undefined,
  dialect: Dialect,
): Anthropic.MessageCreateParamsStreaming {
  const effort = dialect.takesEffort && nearestEffort(request.effort, info?.efforts ?? COMMON_EFFORTS);
  // The newest message is cached for the next turn. The one before it is marked too, because a breakpoint
  // looks back only 20 blocks and a turn of many look-ups has more.
  const isCached = (index: number) => index >= request.messages.length - 3;
  return {
    model,
    stream: true,
    max_tokens: request.maxTokens,
    ...(dialect.thinking === 'adaptive' && { thinking: { type: 'adaptive' } }),
    ...(effort && { output_config: { effort } }),
    tool_choice: { type: 'auto' },
    tools: request.tools.map(({ name, description, schema }) => ({
      name,
      description,
      input_schema: { ...schema, type: 'object' },
      ...(dialect.strict && { strict: true }),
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
