import pLimit from 'p-limit';
import { NO_TOKENS, sum, type Tokens } from '../../domain/usage.js';
import type { Model, ModelReply, ModelRequest } from '../ports/model.js';

/** A cap, in whatever `costOf` measures: dollars, or tokens where there is no price. */
export interface Cap {
  amount: number;
  /** `fallback` names the model, when it is not the run's own. */
  costOf(tokens: Tokens, fallback?: string): number;
  setting: string;
  /** Says that the cap was reached, and how to raise it. */
  message: string;
}

/** Some calls that are only worth their money together, such as those for one unit. */
interface Task<T> {
  /** Of its first request. */
  promptBytes: number;
  /** `admitted` is false if no call of it fits, and `model` then refuses every one. */
  run(model: Model, admitted: boolean): Promise<T>;
}

/** With less room than this, an answer would only be cut off. */
const LEAST_OUTPUT = 4000;

/** Reserving errs on the safe side: source code seldom has a token for every two bytes. */
const BYTES_PER_TOKEN = 2;

/**
 * Keeps a run under its cap, and spends the money on finishing tasks, first things first.
 *
 * The money is dealt out in rounds. A task spends only from its own purse, on calls whose worst case the purse covers,
 * and waits for the next round when it needs more. So the order in which answers arrive changes nothing. With money
 * to spare there is one round.
 */
export class Budget {
  private spent = 0;

  constructor(
    private readonly cap: Cap,
    private readonly maxTokens: number,
    private readonly parallel: number,
  ) {}

  /** Results keep the order of `tasks`. */
  async spendOn<T>(model: Model, tasks: readonly Task<T>[]): Promise<T[]> {
    const accounts = tasks.map((task) => new Account(task, model, this.cap, this.maxTokens));
    const before = this.spent;
    for (let queue = accounts; queue.length > 0; queue = queue.filter(({ result }) => !result)) {
      await pLimit(this.parallel).map(this.deal(queue, accounts), (account) => account.proceed());
      this.spent = before + sum(accounts.map(({ spent }) => spent));
    }
    return accounts.flatMap(({ result }): T[] => result ?? []);
  }

  /** Fills the purses of those at the front of the queue that the money is expected to see through. */
  private deal<T>(queue: readonly Account<T>[], all: readonly Account<T>[]): Account<T>[] {
    const finished = all.filter(({ result, spent }) => result && spent > 0);
    const perByte = sum(finished.map(({ spent }) => spent)) / sum(finished.map(({ promptBytes }) => promptBytes));
    // Until one has finished, a task is taken to be half way through.
    const expected = ({ spent, promptBytes }: Account<T>) =>
      finished.length > 0 ? perByte * promptBytes - spent : spent;
    const need = (account: Account<T>) =>
      Math.max(account.nextCall(), expected(account), account.held()) - account.held();

    const money = this.cap.amount - this.spent - sum(queue.map((account) => account.held()));
    let left = money;
    const short = queue.findIndex((account) => (left -= need(account)) < 0);
    if (short === 0) {
      // Whatever is left goes to the first. No unit is begun that is not expected to finish, and none after it.
      const [first] = queue;
      const begins = first && (first.started || (expected(first) <= money && first.nextCall(LEAST_OUTPUT) <= money));
      const last = begins ? [first] : queue.filter(({ started }) => !started);
      for (const account of last) account.fill(begins ? money : null, true);
      return last;
    }

    // When the money will not reach, the first few show what a task costs before the rest is staked.
    const funded = short < 0 ? queue : queue.slice(0, finished.length > 0 ? short : Math.ceil(short / 2));
    const spare = (money - sum(funded.map(need))) / funded.length;
    for (const account of funded) account.fill(need(account) + spare, false);
    return [...funded];
  }
}

/** One task's access to the model. */
class Account<T> {
  readonly promptBytes: number;
  spent = 0;
  started = false;
  result: [T] | undefined;

  /** Null for a task that is not admitted. */
  private purse: number | null = 0;
  private isLastRound = false;
  private next: { bytes: number; maxTokens: number };
  private fallback: string | undefined;
  private firstStage: string | undefined;
  private inFirstStage = true;
  private pause = (): void => undefined;
  private resume = (): void => undefined;
  private running: Promise<void> | undefined;

  constructor(
    private readonly task: Task<T>,
    private readonly model: Model,
    private readonly cap: Cap,
    maxTokens: number,
  ) {
    this.promptBytes = task.promptBytes;
    this.next = { bytes: task.promptBytes, maxTokens };
  }

  /** What it needs to make its next call, given half the room that the call asks for. */
  nextCall(room = this.next.maxTokens / 2): number {
    return this.worstCase(Math.min(Math.ceil(room), this.next.maxTokens)) + this.keptBack();
  }

  /** A task that was begun keeps enough to end on, whoever comes before it. */
  held(): number {
    return this.started ? this.reserve() : 0;
  }

  /** `amount` comes on top of what it holds. */
  fill(amount: number | null, isLastRound: boolean): void {
    this.purse = amount === null ? null : amount + this.held();
    this.isLastRound = isLastRound;
  }

  /** Works until the task has ended or needs more money. */
  proceed(): Promise<void> {
    const paused = new Promise<void>((resolve) => (this.pause = resolve));
    const inTurn = pLimit(1);
    const { provider, id } = this.model;
    this.started = true;
    this.resume();
    this.running ??= this.task
      .run({ provider, id, send: (request) => inTurn(() => this.send(request)) }, this.purse !== null)
      .then((result) => void (this.result = [result]));
    return Promise.race([this.running, paused]);
  }

  private async send(request: ModelRequest): Promise<ModelReply> {
    const refusal: ModelReply = { kind: 'over-budget', reason: this.cap.message, calls: [] };
    if (this.purse === null) return refusal;
    this.next = { bytes: Buffer.byteLength(JSON.stringify(request)), maxTokens: request.maxTokens };
    this.fallback = request.fallback;
    this.firstStage ??= request.answerTool;
    this.inFirstStage &&= request.answerTool === this.firstStage;

    while (!this.isLastRound && this.nextCall() > this.purse + ROUNDING) {
      await new Promise<void>((resolve) => {
        this.resume = resolve;
        this.pause();
      });
    }
    const maxTokens = this.room(this.purse - this.keptBack());
    if (maxTokens < Math.min(LEAST_OUTPUT, request.maxTokens / 2)) return refusal;

    const reply = await this.model.send({ ...request, maxTokens });
    // A call that reported no usage is not free: it costs its worst case.
    const cost = sum(reply.calls.map(({ tokens }) => (tokens ? this.costOf(tokens) : this.worstCase(maxTokens))));
    this.spent += cost;
    this.purse -= cost;
    return reply;
  }

  /** The most output that the purse covers. */
  private room(purse: number): number {
    const { maxTokens } = this.next;
    if (this.worstCase(maxTokens) <= purse) return maxTokens;
    return Math.floor((purse - this.worstCase(0)) / (this.worstCase(1) - this.worstCase(0)));
  }

  private worstCase(output_tokens: number): number {
    const cache_write_tokens = Math.ceil(this.next.bytes / BYTES_PER_TOKEN);
    return this.costOf({ ...NO_TOKENS, cache_write_tokens, output_tokens });
  }

  /** What is found must also be triaged, so the first stage cannot spend this. */
  private keptBack(): number {
    return this.inFirstStage ? this.reserve() : 0;
  }

  private reserve(): number {
    return this.costOf({ ...NO_TOKENS, output_tokens: 2 * LEAST_OUTPUT });
  }

  private costOf(tokens: Tokens): number {
    return this.cap.costOf(tokens, this.fallback);
  }
}

/** Dollars are floats, and a purse that was filled for a call must not fall short of it by a last digit. */
const ROUNDING = 1e-9;
