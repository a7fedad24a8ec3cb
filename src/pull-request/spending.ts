import { randomUUID } from 'node:crypto';
import { messageOf } from '../domain/errors.js';
import { isFault } from '../github/api/request.js';
import type { Conversation } from '../github/comments/conversation.js';
import { postReceipt } from '../github/comments/receipts.js';
import { code } from '../render/markdown/escape.js';
import type { Model } from '../review/ports/model.js';
import { covers, joinLedgers, ledgerOf, type Ledger } from './ledger.js';
import type { Log } from './ports.js';
import { sealLedger, type LedgerSeal } from './state.js';

/** What one run spends, however it ends, beside what it knows other runs to have spent. */
export class Spending {
  private readonly id: string;
  private dollars = 0;
  private known = ledgerOf(0);
  private ended = false;

  /** With no seal, nothing is remembered. */
  constructor(
    private readonly conversation: Conversation,
    private readonly seal: LedgerSeal | null,
    started: Date,
  ) {
    this.id = `${started.toISOString()} ${randomUUID().slice(0, 8)}`;
  }

  /** Counts each answer as it arrives, since the review that it is part of may never finish. */
  meter(model: Model): Model {
    return {
      provider: model.provider,
      id: model.id,
      send: async (request) => {
        if (this.ended) throw new Error('the run has ended');
        const reply = await model.send(request);
        for (const call of reply.calls) this.dollars += call.dollars ?? 0;
        return reply;
      },
    };
  }

  /** Takes in what the pull request's comments hold. */
  learn(stored: Ledger): void {
    this.known = joinLedgers(this.known, stored);
  }

  ledger(): Ledger {
    return joinLedgers(this.known, this.own());
  }

  /** Hands `post` the hidden line that says what this run has spent, for a comment that then stands in for a receipt. */
  async settle(post: (line: string) => Promise<void>): Promise<void> {
    const own = this.own();
    await post(this.seal ? sealLedger(own, this.seal) : '');
    this.learn(own);
  }

  /**
   * Leaves a receipt for what no review has stored. It is a comment of its own, because GitHub has no conditional
   * write: an edit of the summary could land on top of a newer review.
   */
  async end(log: Log): Promise<void> {
    this.ended = true;
    const own = this.own();
    if (!this.seal || covers(this.known, own)) return;
    const cost = this.dollars < 0.01 ? 'less than $0.01' : `$${this.dollars.toFixed(2)}`;
    const note = `A run of ${code(this.conversation.name)} spent ${cost} and posted no review. That counts towards ${code('max-pr-cost')}. The next review removes this note.`;
    try {
      await postReceipt(this.conversation, `${note}\n${sealLedger(own, this.seal)}`);
    } catch (error) {
      const why = isFault(error, 'forbidden') ? 'Its token cannot comment.' : messageOf(error);
      log.warning(`This run spent ${cost}, which max-pr-cost will not count. ${why}`);
    }
  }

  private own(): Ledger {
    return { ...ledgerOf(0), runs: this.dollars > 0 ? [[this.id, Number(this.dollars.toFixed(6))]] : [] };
  }
}
