import { InputError } from '../domain/errors.js';
import type { Failure, Model } from '../review/ports/model.js';

/** A key that cannot go into a header would be repeated by the error that says so. */
export function keyFailure(what: string, key: string): Failure | null {
  if (/^[!-~]+$/.test(key)) return null;
  return { cause: 'bad-key', message: `${what} is empty or holds characters that no key has; copy it again.` };
}

/** A region or a project. It becomes part of an address, so it must be one plain name. */
export function requiredName(variable: string, given: string | undefined, example: string): string {
  const name = given?.trim() ?? '';
  if (/^[a-z\d][a-z\d:.-]*$/.test(name)) return name;
  throw new InputError(`${variable} is ${name ? 'not a valid name' : 'not set'}; set it to ${example}.`);
}

export function failingModel(provider: string, id: string, failure: Failure): Model {
  return { provider, id, send: () => Promise.resolve({ kind: 'failure', failure, calls: [] }) };
}
