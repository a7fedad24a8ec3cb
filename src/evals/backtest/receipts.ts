import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { tokensSchema, type Call } from '../../domain/usage.js';
import type { Model } from '../../review/ports/model.js';
import { requestKey } from '../../store/journal.js';

const receiptSchema = z.array(z.object({ tokens: tokensSchema.nullable(), dollars: z.number().min(0).nullable() }));

const UNKNOWN: Call[] = [{ tokens: null, dollars: null }];

/**
 * The journal serves an answer for free. This gives such an answer the price that it had, so that a resumed backtest
 * reports the cost of an uninterrupted one, and the cap covers all its runs together.
 */
export function withReceipts(model: Model, journal: string): Model {
  const billed = new Map<string, Call[]>();
  return {
    provider: model.provider,
    id: model.id,
    async send(request) {
      const reply = await model.send(request);
      const file = path.join(journal, 'receipts', `${requestKey(model.id, request)}.json`);
      if (reply.calls.length === 0) return reply.kind === 'turn' ? { ...reply, calls: await read(file) } : reply;

      // An answer that was cut off is asked for again under the same key.
      const calls = [...(billed.get(file) ?? []), ...reply.calls];
      billed.set(file, calls);
      // A full disk must not cost the answer in hand.
      await write(file, calls).catch(() => undefined);
      return reply;
    },
  };
}

async function read(file: string): Promise<Call[]> {
  try {
    return receiptSchema.parse(JSON.parse(await readFile(file, 'utf8')));
  } catch {
    return UNKNOWN;
  }
}

async function write(file: string, calls: readonly Call[]): Promise<void> {
  await mkdir(path.dirname(file), { recursive: true });
  await writeFile(file, JSON.stringify(calls));
}
