import type { Verdict } from './record.js';

export const EXIT_CODES: Record<Verdict, number> = { APPROVE: 0, SKIPPED: 0, REQUEST_CHANGES: 1, BLOCK: 2 };
export const EXIT_NO_VERDICT = 3;
export const EXIT_WAITING = 4;
