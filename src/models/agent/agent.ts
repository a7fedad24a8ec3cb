import type { Model, ModelRequest } from '../../review/ports/model.js';
import { Journal, requestKey } from '../../store/journal.js';
import { agentTurn } from '../reply.js';
import { readAnswer } from './answer.js';
import { renderRequest } from './request.js';

interface AgentOptions {
  dir: string;
  id: string;
  /** A sentence on where the reviewed tree is. Null for a bare diff. */
  treeNote: string | null;
}

/** A model whose turns are files: it writes a request, and a later run finds the answer that an agent left. */
export function agentModel({ dir, id, treeNote }: AgentOptions): Model {
  const journal = new Journal(dir);
  return {
    provider: 'agent',
    id,
    async send(request) {
      const key = requestKey(id, request);
      const answerFile = journal.answerFile(key);
      const answer = await readAnswer(answerFile, request.answerTool);
      if (answer && 'input' in answer) {
        return { ...agentTurn(key, request.answerTool, answer.input), calls: [{ tokens: null, dollars: null }] };
      }

      const earlier = earlierKey(request);
      const continues = earlier === undefined ? null : journal.requestFile(earlier);
      await journal.writeRequest(key, renderRequest(request, { key, answerFile, continues, treeNote }));
      const pending = { requestFile: journal.requestFile(key), answerFile, problem: answer?.problem ?? null };
      return { kind: 'pending', pending, calls: [] };
    },
  };
}

/** An answer's call id is the key of the request that it answered. */
function earlierKey({ messages }: ModelRequest): string | undefined {
  return messages.findLast((message) => message.role === 'assistant')?.calls[0]?.id;
}
