import type { ModelRequest } from '../../review/ports/model.js';
import type { Refusal } from '../transport/refusal.js';

/** Only these three are common to the servers. */
const EFFORT = { low: 'low', medium: 'medium', high: 'high', xhigh: 'high', max: 'high' } as const;

/** How a server of OpenAI's APIs wants to be asked. */
export interface Dialect {
  /** OpenAI's current models reason with tools only through Responses. `chat-only` is for where that was refused. */
  api: 'responses' | 'chat' | 'chat-only';
  /** Ollama silently ignores the newer name, and OpenAI's reasoning models refuse the older. */
  limitName: 'max_tokens' | 'max_completion_tokens';
  /** Some models take no effort, and some take tools only with reasoning turned off. */
  effort: 'asked' | 'omitted' | 'none';
  /** `required`, as a string: llama.cpp ignores an object, and vLLM refuses `auto` unless started for it. */
  toolRequired: boolean;
  strict: boolean;
  asksUsage: boolean;
  /** A turn goes back with all that came with it, such as its reasoning. A gateway may refuse what it sent itself. */
  echoes: boolean;
  /** Mistral wants an assistant's message between a tool's result and the user's. */
  alternates: boolean;
}

export function isOpenAi({ hostname }: URL): boolean {
  return /(^|\.)api\.openai\.com$/.test(hostname);
}

export function firstDialect(url: URL): Dialect {
  const usual = { toolRequired: true, strict: true, asksUsage: true, echoes: true, alternates: false };
  return isOpenAi(url)
    ? { ...usual, effort: 'asked', api: 'responses', limitName: 'max_completion_tokens' }
    : { ...usual, effort: 'asked', api: 'chat', limitName: 'max_tokens' };
}

export function effortIn({ effort }: Dialect, request: ModelRequest) {
  return { asked: EFFORT[request.effort], none: 'none' as const, omitted: undefined }[effort];
}

/**
 * No change is ever undone, so this ends. Reasoning is given up last, because a refusal of something else often
 * mentions it, as in "Thinking mode does not support this tool_choice". `echoed` are the fields that we do not know.
 */
export function concession(
  dialect: Dialect,
  { status, text }: Refusal & { text: string },
  echoed: readonly string[],
): Partial<Dialect> | null {
  const { api, limitName, effort } = dialect;
  const words = text.split(/\W+/);
  if (api === 'chat' && text.includes('v1/responses')) return { api: 'responses' };
  if (api === 'responses' && (/api\.responses/.test(text) || ([404, 405].includes(status) && !/model/i.test(text)))) {
    return { api: 'chat-only' };
  }
  if (limitName === 'max_tokens' && words.includes('max_completion_tokens')) {
    return { limitName: 'max_completion_tokens' };
  }
  if (dialect.toolRequired && /tool.choice/i.test(text)) return { toolRequired: false };
  if (dialect.strict && /\bstrict\b|invalid schema|structured.output/i.test(text)) return { strict: false };
  if (dialect.asksUsage && words.includes('stream_options')) return { asksUsage: false };
  if (!dialect.alternates && /'user' after role 'tool'|roles must alternate/i.test(text)) return { alternates: true };
  // The server wants more of a turn, and asking for less reasoning would hide that.
  if (/passed back|missing/i.test(text)) return null;
  const namesEcho = /encrypted.content/i.test(text) || echoed.some((field) => words.includes(field));
  if (dialect.echoes && namesEcho) return { echoes: false };
  if (effort !== 'none' && /reasoning|thinking/i.test(text)) return { effort: effort === 'asked' ? 'omitted' : 'none' };
  return null;
}

export function weakness({ effort, echoes }: Dialect): string | null {
  if (effort === 'none') return 'reviewed with reasoning off, because the server refuses tools with reasoning';
  if (effort === 'omitted') return 'takes no effort setting on this server, so it may have reviewed without reasoning';
  return echoes ? null : 'lost its reasoning between turns, because the server refuses to take it back';
}
