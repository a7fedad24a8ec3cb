import { InputError } from '../../domain/errors.js';

/** One line of the doctor's report. Only an `error` means that a review would not work. */
export interface Result {
  status: 'ok' | 'warning' | 'error' | 'skipped';
  /** Unless all is well, the cause and the remedy. */
  message: string;
}

export const ok = (message: string): Result => ({ status: 'ok', message });
export const warning = (message: string): Result => ({ status: 'warning', message });
export const error = (message: string): Result => ({ status: 'error', message });
export const skipped = (message: string): Result => ({ status: 'skipped', message });

/** What would stop a review becomes a result, so that the other checks still run. A crash stays a crash. */
export async function resultsOf(check: () => Result[] | Promise<Result[]>): Promise<Result[]> {
  try {
    return await check();
  } catch (thrown) {
    if (thrown instanceof InputError) return [error(thrown.message)];
    throw thrown;
  }
}
