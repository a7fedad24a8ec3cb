import type { Effort } from '../../domain/options.js';
import type { Call } from '../../domain/usage.js';

export interface Tool {
  name: string;
  description: string;
  /** JSON Schema within the strict subset: closed objects, every property required, no bounds. */
  schema: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  /** Not yet validated. */
  input: unknown;
}

export interface CallResult {
  callId: string;
  text: string;
  isError: boolean;
}

/** Results answer every call of the turn before, and come before the text, which may be empty. */
export interface UserMessage {
  role: 'user';
  results: CallResult[];
  text: string;
}

export interface AssistantMessage {
  role: 'assistant';
  /** Empty when the model ended its turn without calling a tool. */
  calls: ToolCall[];
  /** The provider's own form of the turn, as JSON. It must go back unchanged, thinking blocks included. */
  native: unknown;
  /** The model that wrote it, if that was the fallback. */
  fallback?: string | undefined;
  /** How the turn is weaker than what was asked for, in sentences for the record. */
  warnings?: string[] | undefined;
}

export type Message = UserMessage | AssistantMessage;

/** Deterministic, because its hash keys the journal: no time, no absolute path, nothing random. */
export interface ModelRequest {
  system: string;
  tools: readonly Tool[];
  messages: readonly Message[];
  /** The tool that ends this stage. It cannot be forced; the prompt asks for it. */
  answerTool: string;
  effort: Effort;
  maxTokens: number;
  /** Asks the model that a refusal has offered, at that model's price. */
  fallback?: string | undefined;
}

export type FailureCause =
  'bad-key' | 'no-credit' | 'spend-cap' | 'rate-limit' | 'overloaded' | 'network' | 'unknown-model' | 'rejected';

export interface Failure {
  cause: FailureCause;
  /** One plain sentence with the remedy. */
  message: string;
}

/** A request that waits for an agent. `problem` says what is wrong with the answer that is there, if one is. */
export interface Pending {
  requestFile: string;
  answerFile: string;
  problem: string | null;
}

export type ModelReply = { calls: Call[] } & (
  | { kind: 'turn'; message: AssistantMessage }
  /** The answer ran out of room (`output`) or the request did (`input`). */
  | { kind: 'cut'; limit: 'input' | 'output' }
  /** A refusal or a broken turn. Nothing of it may be used, but asking again, or asking `fallback`, can work. */
  | { kind: 'unusable'; reason: string; fallback?: string }
  /** Our own cap on spending does not allow the call. */
  | { kind: 'over-budget'; reason: string }
  | { kind: 'pending'; pending: Pending }
  | { kind: 'failure'; failure: Failure }
);

/** One turn of a model. Expected failures are replies, never exceptions; `calls` lists what may be billed. */
export interface Model {
  /** A provider's name, `agent` or `agent-command`. */
  readonly provider: string;
  readonly id: string;
  send(request: ModelRequest): Promise<ModelReply>;
}
