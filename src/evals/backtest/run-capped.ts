import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { spendingCap } from '../../app/spending-cap.js';
import { tokensSchema, type Call } from '../../domain/usage.js';
import { Budget } from '../../review/ask/budget.js';
import { TYPICAL_BYTES_PER_TOKEN } from '../../review/plan/pack.js';
import type { Model } from '../../review/ports/model.js';
import { requestKey } from '../../store/journal.js';
import { PARALLEL_CASES, runCase, runCases, type CaseRun, type Reviewer } from '../run-cases.js';
import { sumOf } from '../statistics.js';
import type { BacktestCase } from './backtest-case.js';

const receiptSchema = z.array(z.object({ tokens: tokensSchema.nullable(), dollars: z.number().min(0).nullable() }));

const UNKNOWN: Call[] = [{ tokens: null, dollars: null }];

/**
 * Reviews the cases under one budget, which reserves each call's worst case before it starts. They are admitted in
 * order, so the cap cuts off the oldest. `journal` is null when nobody is paid: offline, and in agent mode.
 */
export async function runCapped(
  cases: readonly BacktestCase[],
  reviewer: Reviewer,
  journal: string | null,
): Promise<CaseRun<BacktestCase>[]> {
  const { settings } = reviewer;
  const model = reviewer.modelFor(null, 'backtest');
  if (model === null || journal === null) return runCases(cases, reviewer);

  const cap = spendingCap(settings, model, 0);
  let done = 0;
  const tasks = cases.map((subject) => ({
    promptBytes: sumOf(subject.preview?.units ?? [], (unit) => unit.input_tokens) * TYPICAL_BYTES_PER_TOKEN,
    async run(metered: Model, admitted: boolean): Promise<CaseRun<BacktestCase>> {
      const refused = { kind: 'refused', reason: cap.message } as const;
      const result = admitted ? await runCase(subject, { ...reviewer, modelFor: () => metered }) : refused;
      reviewer.onProgress?.(++done, cases.length);
      return { subject, result };
    },
  }));
  return new Budget(cap, settings.maxTokens, PARALLEL_CASES).spendOn(withReceipts(model, journal), tasks);
}

/**
 * The journal serves an answer for free. This gives such an answer the price that it had, so that a resumed backtest
 * reports the cost of an uninterrupted one, and the cap covers all its runs together.
 */
function withReceipts(model: Model, journal: string): Model {
  const billed = new Map<string, Call[]>();
  return {
    provider: model.provider,
    id: model.id,
    async send(request) {
      const reply = await model.send(request);
      const file = path.join(journal, 'receipts', `${requestKey(model.id, request)}.json`);
      if (reply.calls.length === 0) return reply.kind === 'turn' ? { ...reply, calls: await readReceipt(file) } : reply;

      // An answer that was cut off is asked for again under the same key.
      const calls = [...(billed.get(file) ?? []), ...reply.calls];
      billed.set(file, calls);
      // A full disk must not cost the answer in hand.
      await writeReceipt(file, calls).catch(() => undefined);
      return reply;
    },
  };
}

async function readReceipt(file: string): Promise<Call[]> {
  try {
    return receiptSchema.parse(JSON.parse(await readFile(file, 'utf8')));
  } catch {
    return UNKNOWN;
  }
}

async function writeReceipt(file: string, calls: readonly Call[]): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, JSON.stringify(calls));
}
