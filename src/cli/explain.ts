import { credentialsIn } from '../app/credentials.js';
import { MASK } from '../domain/defect-code.js';
import { InputError, messageOf } from '../domain/errors.js';
import { inertLine } from '../render/inert.js';
import type { Io } from './io.js';

/** Any error as one safe line, with no stack trace. */
export function explain(error: unknown, env: Io['env']): string {
  const message =
    error instanceof InputError ? error.message : `crashed (${messageOf(error)}). Please report this as a bug.`;
  return inertLine(`lazycoder: ${credentialsIn(env).reduce((text, key) => text.replaceAll(key, MASK), message)}`);
}
