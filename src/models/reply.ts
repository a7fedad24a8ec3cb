import { dollarsFor, type ModelInfo } from '../domain/model-catalog.js';
import type { Call, Tokens } from '../domain/usage.js';
import type { ModelReply } from '../review/ports/model.js';

type Unbilled<Reply> = Reply extends unknown ? Omit<Reply, 'calls'> : never;

/** What a whole response amounts to, before its cost is added. */
export type Answer = Unbilled<Exclude<ModelReply, { kind: 'pending' | 'over-budget' }>>;

export function unusable(reason: string): Answer {
  return { kind: 'unusable', reason };
}

/** An agent's answer, as a call of the answer tool whose id is the key of the request that it answers. */
export function agentTurn(key: string, answerTool: string, input: unknown): Answer {
  return { kind: 'turn', message: { role: 'assistant', calls: [{ id: key, name: answerTool, input }], native: null } };
}

/** A response is paid for once it has started, however it ends. */
export function billed(tokens: Tokens | null, info: ModelInfo | undefined): Call {
  return { tokens, dollars: tokens && dollarsFor(tokens, info) };
}
