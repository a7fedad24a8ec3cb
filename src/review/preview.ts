import { dollarsFor, type ModelInfo } from '../domain/model-catalog.js';
import type { Preview } from '../domain/preview.js';
import { estimateTokens } from '../review/plan/pack.js';
import { fileEntry } from '../review/prepare/prepare.js';
import type { Brief } from './ask/reviewer.js';
import { findPrompt } from './find/find.js';
import { plan } from './plan/plan.js';
import { toReview, type PreparedFile } from './prepare/prepare.js';
import { pathsOf } from './unit.js';

/** An assumption, thinking included: the real figure depends on the model and the effort. */
const OUTPUT_TOKENS_A_CALL = 4000;

/** Plans a review and prices it as one find and one triage for each unit, with no look-ups and a warm cache. */
export function preview(
  files: readonly PreparedFile[],
  brief: Brief,
  model: string,
  info: ModelInfo | undefined,
): Preview {
  const units = plan(toReview(files), [], brief.policy, brief.limits.unit_tokens);
  const prefix = Math.ceil(estimateTokens(brief.system + JSON.stringify(brief.tools)));
  const sizes = units.map((unit) => ({ unit, own: Math.ceil(estimateTokens(findPrompt(unit, brief))) }));

  const calls = sizes.flatMap(({ unit, own }, index) => {
    const call = (written: number) => ({
      input_tokens: 0,
      output_tokens: OUTPUT_TOKENS_A_CALL,
      cache_write_tokens: written,
      cache_read_tokens: prefix + own - written,
    });
    return [call(index === 0 ? prefix + own : own), call(unit.mode === 'self' ? 0 : own)];
  });
  const prices = calls.map((tokens) => dollarsFor(tokens, info));
  const sum = (amounts: readonly number[]) => amounts.reduce((total, amount) => total + amount, 0);

  return {
    model,
    units: sizes.map(({ unit, own }) => ({
      id: unit.id,
      files: pathsOf(unit),
      input_tokens: prefix + own,
    })),
    files: files.map(fileEntry),
    estimate: {
      calls: calls.length,
      input_tokens: sum(calls.map((call) => call.cache_read_tokens + call.cache_write_tokens)),
      output_tokens: sum(calls.map((call) => call.output_tokens)),
      dollars: prices.every((price) => price !== null) ? Number(sum(prices).toFixed(4)) : null,
    },
  };
}
