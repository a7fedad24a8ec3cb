import type { Call, Tokens } from '../../domain/usage.js';
import type { Model, ModelReply, ModelRequest } from '../ports/model.js';

/** A cap, in whatever `costOf` measures: dollars, or tokens where there is no price. */
export interface Cap {
  amount: number;
  costOf(tokens: Tokens): number;
  /** Says that the cap was reached, and how to raise it. */
  message: string;
}

/** A unit's access to the model. It must be closed, so that what it held back is free again. */
interface Account {
  model: Model;
  close(): void;
}

/** With less room than this, an answer would only be cut off. */
const LEAST_OUTPUT = 4000;

/** Reserving errs on the safe side: source code seldom has a token for every two bytes. */
const BYTES_PER_TOKEN = 2;

/** Keeps a run under its cap by reserving each call's worst case before it starts. */
export class Budget {
  private free: number;
  private running = 0;
  private open = 0;
  private exhausted = false;
  private waiters: (() => void)[] = [];
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly cap: Cap) {
    this.free = cap.amount;
  }

  get message(): string {
    return this.cap.message;
  }

  /**
   * Units are admitted in the order of asking. Null means that this one does not fit even with nothing else under
   * way; no later one is then admitted, so what gets reviewed does not depend on the order of answers.
   */
  admit(model: Model, promptBytes: number, maxTokens: number): Promise<Account | null> {
    const admitted = this.queue.then(async () => {
      const triage = this.worstCase(promptBytes, Math.min(maxTokens, 2 * LEAST_OUTPUT));
      const wanted = this.worstCase(promptBytes, maxTokens) + triage;
      while (!this.exhausted && wanted > this.free && this.open > 0) await this.change();
      this.exhausted ||= this.worstCase(promptBytes, Math.min(maxTokens, LEAST_OUTPUT)) + triage > this.free;
      return this.exhausted ? null : this.account(model, Math.min(wanted, this.free), triage);
    });
    this.queue = admitted;
    return admitted;
  }

  /** Holds `held` for its calls. During its first stage, `keptBack` of that stays untouched for the next. */
  account(model: Model, held = 0, keptBack = 0): Account {
    this.free -= held;
    this.open += 1;
    let firstTool: string | undefined;
    const send = async (request: ModelRequest): Promise<ModelReply> => {
      const bytes = Buffer.byteLength(JSON.stringify(request));
      const keep = request.answerTool === (firstTool ??= request.answerTool) ? Math.min(keptBack, held) : 0;
      const available = () => this.free + held - keep;
      while (this.worstCase(bytes, request.maxTokens) > available() && this.running > 0) await this.change();

      const maxTokens = this.fitting(bytes, request.maxTokens, available());
      if (maxTokens === null) return { kind: 'over-budget', reason: this.cap.message, calls: [] };
      const reserved = this.worstCase(bytes, maxTokens);
      this.free += held - keep - reserved;
      held = keep;
      return this.spend(model, { ...request, maxTokens }, reserved);
    };
    const close = () => {
      this.free += held;
      this.open -= 1;
      this.announce();
    };
    return { model: { provider: model.provider, id: model.id, send }, close };
  }

  /** For a unit that was not admitted. */
  refusal({ provider, id }: Model): Account {
    const send = () => Promise.resolve<ModelReply>({ kind: 'over-budget', reason: this.cap.message, calls: [] });
    return { model: { provider, id, send }, close: () => undefined };
  }

  private async spend(model: Model, request: ModelRequest, reserved: number): Promise<ModelReply> {
    let calls: Call[] = [];
    this.running += 1;
    try {
      const reply = await model.send(request);
      ({ calls } = reply);
      return reply;
    } finally {
      // A call that reported no usage is not free: it keeps its whole reservation.
      this.free += calls.reduce((left, { tokens }) => left - (tokens ? this.cap.costOf(tokens) : reserved), reserved);
      this.running -= 1;
      this.announce();
    }
  }

  private fitting(bytes: number, maxTokens: number, available: number): number | null {
    if (this.worstCase(bytes, maxTokens) <= available) return maxTokens;
    const input = this.worstCase(bytes, 0);
    const room = Math.floor((available - input) / (this.worstCase(bytes, 1) - input));
    return room >= LEAST_OUTPUT ? room : null;
  }

  private worstCase(bytes: number, output_tokens: number): number {
    const cache_write_tokens = Math.ceil(bytes / BYTES_PER_TOKEN);
    return this.cap.costOf({ input_tokens: 0, cache_read_tokens: 0, cache_write_tokens, output_tokens });
  }

  private change(): Promise<void> {
    return new Promise((resolve) => this.waiters.push(resolve));
  }

  private announce(): void {
    for (const wake of this.waiters.splice(0)) wake();
  }
}
