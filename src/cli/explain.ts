import { MASK } from '../domain/defect-code.js';
import { InputError, messageOf } from '../domain/errors.js';
import { inertLine } from '../render/inert.js';
import type { Io } from './io.js';

/** Shorter values are not keys, and masking them would garble the message. */
const SHORTEST_KEY = 8;

export function credentialsIn(env: Io['env']): string[] {
  return [env.ANTHROPIC_API_KEY?.trim() ?? ''].filter((key) => key.length >= SHORTEST_KEY);
}

/** Any error as one safe line, with no stack trace. */
export function explain(error: unknown, env: Io['env']): string {
  const message =
    error instanceof InputError ? error.message : `crashed (${messageOf(error)}). Please report this as a bug.`;
  return inertLine(`lazycoder: ${credentialsIn(env).reduce((text, key) => text.replaceAll(key, MASK), message)}`);
}
