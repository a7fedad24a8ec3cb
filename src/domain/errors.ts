/** Bad usage or input. The message names the cause and the remedy, and is shown without a stack trace. */
export class InputError extends Error {
  override readonly name = 'InputError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
