import type { Refusal } from './faults.js';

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
