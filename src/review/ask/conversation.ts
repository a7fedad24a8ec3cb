import type { Effort } from '../../domain/options.js';
import type { Call } from '../../domain/usage.js';
import type { CallResult, Failure, Message, Model, Pending, Tool, ToolCall } from '../ports/model.js';

/** What stays the same for every conversation of a run. */
export interface Respondent {
  model: Model;
  system: string;
  tools: readonly Tool[];
  maxTokens: number;
}

/** What could be used of an answer, and what was wrong with it. */
export interface Reading<T> {
  value: T;
  problems: string[];
}

interface Question<T> {
  text: string;
  answerTool: string;
  effort: Effort;
  read(input: unknown): Reading<T> | Promise<Reading<T>>;
  /** Serves a look-up. Null refuses it, as when the budget is spent. */
  lookUp?(call: ToolCall): Promise<CallResult | null>;
}

/** Why a question has no faultless answer. */
export type Setback = { message: string } & (
  | { kind: 'unusable' | 'too-large' | 'over-budget' }
  | { kind: 'failure'; failure: Failure }
  | { kind: 'pending'; pending: Pending }
);

interface Response<T> {
  /** What was usable of each attempt, oldest first, so that nothing paid for is lost. */
  values: T[];
  calls: Call[];
  setback: Setback | null;
}

const MOST_PROBLEMS_TOLD = 20;

/** The one loop around a model. History is only ever appended to, as the cache and thinking blocks require. */
export class Conversation {
  private readonly messages: Message[] = [];
  /** A model that has refused would refuse every later turn too, so the conversation stays with its fallback. */
  private fallback: string | undefined;

  constructor(private readonly respondent: Respondent) {}

  /**
   * Serves look-ups until the model answers. A faulty answer is sent back once, and a request that brought no turn is
   * repeated once. The two are counted apart, because a resumed run sees only the turns and must go the same way.
   */
  async ask<T>(question: Question<T>): Promise<Response<T>> {
    const { model, system, tools } = this.respondent;
    const { answerTool, effort } = question;
    const calls: Call[] = [];
    const values: T[] = [];
    const end = (setback: Setback | null): Response<T> => ({ values, calls, setback });
    let { maxTokens } = this.respondent;
    let fault: string | null = null;
    let [sentBack, repeated] = [false, false];

    this.say(question.text);
    for (;;) {
      const request = { system, tools, messages: [...this.messages], answerTool, effort, maxTokens };
      const reply = await model.send(this.fallback ? { ...request, fallback: this.fallback } : request);
      calls.push(...reply.calls);

      switch (reply.kind) {
        case 'pending': {
          const pending = { ...reply.pending, problem: reply.pending.problem ?? fault };
          return end({ kind: 'pending', pending, message: 'An agent has yet to answer.' });
        }
        case 'failure':
          return end({ kind: 'failure', failure: reply.failure, message: reply.failure.message });
        case 'over-budget':
          return end({ kind: 'over-budget', message: reply.reason });
        case 'cut':
          if (reply.limit === 'input') return end({ kind: 'too-large', message: TOO_LARGE });
          fault = `it was cut off at ${maxTokens} tokens; raise max-tokens or lower the effort`;
          maxTokens = 2 * this.respondent.maxTokens;
          break;
        case 'unusable':
          fault = reply.reason;
          this.fallback ??= reply.fallback;
          break;
        case 'turn': {
          repeated = false;
          this.fallback = reply.message.fallback;
          this.messages.push(reply.message);
          if (await this.serveLookups(reply.message.calls, question)) continue;
          const submitted = reply.message.calls.filter(({ name }) => name === answerTool);
          const readings = await Promise.all(submitted.map(async ({ input }) => question.read(input)));
          values.push(...readings.map(({ value }) => value));
          const problems =
            readings.length === 0 ? [`${answerTool} was not called`] : readings.flatMap((reading) => reading.problems);
          if (problems.length === 0) return end(null);
          fault = problems.slice(0, MOST_PROBLEMS_TOLD).join('; ');
          if (sentBack) return end(unusableTwice(fault));
          sentBack = true;
          this.say(complaint(problems, answerTool));
          continue;
        }
      }
      if (repeated) return end(unusableTwice(fault));
      repeated = true;
    }
  }

  /** True if the turn only asked for look-ups and at least one was served. */
  private async serveLookups<T>(calls: readonly ToolCall[], question: Question<T>): Promise<boolean> {
    if (calls.some(({ name }) => name === question.answerTool)) return false;
    // One after another, so that the budget runs out at the same call in every run.
    const served: (CallResult | null)[] = [];
    for (const call of calls) served.push((await question.lookUp?.(call)) ?? null);
    if (served.every((result) => result === null)) return false;

    const refusal = `Not available. Call ${question.answerTool}.`;
    const results = calls.map(({ id }, index) => served[index] ?? { callId: id, text: refusal, isError: true });
    this.messages.push({ role: 'user', results, text: '' });
    return true;
  }

  /** Every call of the last turn is owed a result before anything else is said. */
  private say(text: string): void {
    const last = this.messages.at(-1);
    const open = last?.role === 'assistant' ? last.calls : [];
    const results = open.map(({ id }) => ({ callId: id, text: 'Received.', isError: false }));
    this.messages.push({ role: 'user', results, text });
  }
}

/** The same model, which adds to `warnings` whatever weakened one of its turns. */
export function notingWarnings(model: Model, warnings: Set<string>): Model {
  const send: Model['send'] = async (request) => {
    const reply = await model.send(request);
    if (reply.kind === 'turn') for (const warning of reply.message.warnings ?? []) warnings.add(warning);
    return reply;
  };
  return { provider: model.provider, id: model.id, send };
}

const TOO_LARGE = 'The request is too large for the model. Choose a model with a larger context, or split the change.';

function unusableTwice(fault: string): Setback {
  return { kind: 'unusable', message: `The model's answer was unusable twice: ${fault}` };
}

function complaint(problems: readonly string[], answerTool: string): string {
  return [
    'That answer cannot be used:',
    ...problems.slice(0, MOST_PROBLEMS_TOLD).map((problem) => `- ${problem}`),
    `Call ${answerTool} now with the whole answer, corrected.`,
  ].join('\n');
}
