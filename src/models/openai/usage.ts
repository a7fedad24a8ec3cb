import { counted, grouped } from '../../domain/text.js';
import type { Tokens } from '../../domain/usage.js';
import type { ModelRequest } from '../../review/ports/model.js';
import type { Answer } from '../reply.js';

/** Tokenizers split words, numbers and runs of punctuation further, and almost never join two of them. */
const PIECE = /[\p{L}\p{M}]{1,64}|\p{N}{1,64}|[^\s\p{L}\p{M}\p{N}]{2,64}/gu;

/** Room for a tokenizer that does join some. */
const TOLERANCE = 0.9;

const SMALLEST_CONTEXT = 2048;

/** OpenAI's count of the prompt includes what was cached. */
export function tokensOf(prompt: number, cached: number | null | undefined, output_tokens: number): Tokens {
  const cache_read_tokens = Math.min(cached ?? 0, prompt);
  return { input_tokens: prompt - cache_read_tokens, output_tokens, cache_read_tokens, cache_write_tokens: 0 };
}

/**
 * Ollama drops what does not fit its context and answers anyway, and only its count of the prompt shows it.
 * This gives the reply that takes the place of such an answer, or null when the prompt seems to have been read.
 */
export function lostPrompt({ system, messages }: ModelRequest, tokens: Tokens | null): Answer | null {
  if (!tokens) return null;
  const read = tokens.input_tokens + tokens.cache_read_tokens;
  const texts = messages.flatMap((message) =>
    message.role === 'user' ? [message.text, ...message.results.map((result) => result.text)] : [],
  );
  const least = [system, ...texts].reduce((sum, text) => sum + (text.match(PIECE)?.length ?? 0), 0);
  if (read < least * TOLERANCE) {
    const what = `The server read only ${counted(read, 'token')} of a prompt of at least ${grouped(least)}`;
    const remedy = 'give it a larger context (for Ollama, start it with OLLAMA_CONTEXT_LENGTH=65536)';
    return { kind: 'failure', failure: { cause: 'rejected', message: `${what}; ${remedy}.` } };
  }
  // A smaller loss shows as a prompt that fills a usual context exactly. If that is chance, a split costs little.
  const fillsContext = [read, read + 1].some((size) => size >= SMALLEST_CONTEXT && Number.isInteger(Math.log2(size)));
  return fillsContext ? { kind: 'cut', limit: 'input' } : null;
}
