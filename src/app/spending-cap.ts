import { dollarsFor, modelInfo } from '../domain/model-catalog.js';
import { counted } from '../domain/text.js';
import { NO_TOKENS, type Tokens } from '../domain/usage.js';
import type { Cap } from '../review/ask/budget.js';
import type { Model } from '../review/ports/model.js';
import type { Settings } from '../settings/settings.js';

/** The cap for one run, given what its pull request has cost so far. `spent` is undefined outside a pull request. */
export function spendingCap(
  settings: Settings,
  model: Pick<Model, 'provider' | 'id'> | null,
  spent: number | undefined,
): Cap {
  const { maxCost, maxPrCost, maxRunTokens } = settings;
  // An agent answers in its own time and at its own cost.
  if (model === null || model.provider === 'agent') return { amount: 0, costOf: () => 0, setting: '', message: '' };

  const info = model.provider === 'agent-command' ? undefined : modelInfo(settings.catalog, model.id);
  if (dollarsFor(NO_TOKENS, info) === null) {
    return {
      amount: maxRunTokens,
      setting: 'max-run-tokens',
      costOf: (tokens) => Object.values(tokens).reduce((sum, count) => sum + count, 0),
      message: `The cap of ${counted(maxRunTokens, 'token')} for a model with no known price does not allow it. Raise max-run-tokens.`,
    };
  }

  const costOf = (tokens: Tokens, id = model.id) => dollarsFor(tokens, modelInfo(settings.catalog, id)) ?? 0;
  return spent !== undefined && maxPrCost - spent < maxCost
    ? {
        amount: maxPrCost - spent,
        costOf,
        setting: 'max-pr-cost',
        message: `The cap of $${maxPrCost} for this pull request does not allow it. Raise max-pr-cost.`,
      }
    : {
        amount: maxCost,
        costOf,
        setting: 'max-cost',
        message: `The cap of $${maxCost} for a run does not allow it. Raise max-cost.`,
      };
}
