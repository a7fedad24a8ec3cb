import { shortSha } from '../figures.js';
import { heading, NOT_REVIEWED } from '../heading.js';
import { BLOCK_GAP } from './blocks.js';
import { code, prose } from './escape.js';

export interface NotReviewed {
  verdict: 'SKIPPED' | 'ERROR';
  reason: string;
  headSha: string | null;
}

/** The job summary of a run that left no record. */
export function renderNotReviewed({ verdict, reason, headSha }: NotReviewed): string {
  const subject = headSha === null ? 'This change' : `Commit ${code(shortSha(headSha))}`;
  const parts = [heading(verdict, `${verdict} (${NOT_REVIEWED})`), `${subject} was ${NOT_REVIEWED}.`, prose(reason)];
  return `${parts.join(BLOCK_GAP)}\n`;
}
