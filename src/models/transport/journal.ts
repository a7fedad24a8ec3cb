import type { Model } from '../../review/ports/model.js';
import { Journal, requestKey } from '../../store/journal.js';

/** Stores each turn as it arrives and serves it for free the next time, so that a second run resumes the first. */
export function withJournal(model: Model, dir: string): Model {
  const journal = new Journal(dir);
  // These store a turn in a form of their own, which Claude's hosts would refuse under the same model name.
  const author = ['openai', 'agent-command'].includes(model.provider) ? `${model.provider}/${model.id}` : model.id;
  return {
    provider: model.provider,
    id: model.id,
    async send(request) {
      const key = requestKey(author, request);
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
