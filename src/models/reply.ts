import type { ModelReply } from '../review/model.js';

type Unbilled<Reply> = Reply extends unknown ? Omit<Reply, 'calls'> : never;

/** What a whole response amounts to, before its cost is added. */
export type Answer = Unbilled<Exclude<ModelReply, { kind: 'pending' | 'over-budget' }>>;

export function unusable(reason: string): Answer {
  return { kind: 'unusable', reason };
}
