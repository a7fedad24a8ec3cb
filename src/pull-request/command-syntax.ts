import { clip } from '../domain/text.js';
import type { CommentEvent } from '../github/api/event.js';

export type ParsedCommand =
  | { name: 'review' }
  /** With no ID, it means the finding in whose thread it was written. */
  | { name: 'dismiss'; id: string | null; why: string }
  | { name: 'accept'; why: string };

/** Why a command is not carried out, for the reply to its writer. */
export interface Refusal {
  refusal: string;
}

const MAX_REASON_CHARS = 1000;

const FINDING_ID = /^`?([0-9a-f]{8,16})`?:?$/i;

const USAGE = {
  any: 'The commands are `/lazycoder review`, `/lazycoder dismiss ID reason` and `/lazycoder accept reason`.',
  dismiss: "Write `/lazycoder dismiss ID reason`, or `/lazycoder dismiss reason` in the finding's thread.",
  accept: 'Write `/lazycoder accept reason`.',
};

/** Only the first line counts, so a quoted or an explained command is none. */
export function isCommand(body: string): boolean {
  return /^\s*\/lazycoder(\s|$)/i.test(body);
}

export function parseCommand({ body, thread }: Pick<CommentEvent, 'body' | 'thread'>): ParsedCommand | Refusal {
  const [firstLine = ''] = body.trimStart().split('\n', 1);
  const [, name = '', ...words] = firstLine.trim().split(/\s+/);
  const reason = (from: number) => clip(words.slice(from).join(' '), MAX_REASON_CHARS);

  switch (name.toLowerCase()) {
    case 'review':
      return { name: 'review' };
    case 'accept':
      return words.length > 0
        ? { name: 'accept', why: reason(0) }
        : { refusal: `A reason is required. ${USAGE.accept}` };
    case 'dismiss': {
      const id = FINDING_ID.exec(words[0] ?? '')?.[1]?.toLowerCase() ?? null;
      if (id === null && !thread) return { refusal: `The finding's ID is missing. ${USAGE.dismiss}` };
      const why = reason(id === null ? 0 : 1);
      return why ? { name: 'dismiss', id, why } : { refusal: `A reason is required. ${USAGE.dismiss}` };
    }
    default:
      return { refusal: `That is not a command. ${USAGE.any}` };
  }
}
