import type { Model } from '../review/model.js';
import { Journal, requestKey } from '../store/journal.js';

/** Stores each turn as it arrives and serves it for free the next time, so that a second run resumes the first. */
export function withJournal(model: Model, dir: string): Model {
  const journal = new Journal(dir);
  return {
    provider: model.provider,
    id: model.id,
    async send(request) {
      const key = requestKey(model.id, request);
      const stored = await journal.readTurn(key);
      if (stored) return { kind: 'turn', message: stored, calls: [] };

      // A bad folder fails here, before anything is paid for. Later, a full disk must not cost the answer in hand.
      await journal.create();
      const reply = await model.send(request);
      if (reply.kind === 'turn') await journal.writeTurn(key, reply.message).catch(() => undefined);
      return reply;
    },
  };
}
