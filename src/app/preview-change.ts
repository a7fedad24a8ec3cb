import { dollarsFor, modelInfo } from '../domain/model-catalog.js';
import type { Preview } from '../domain/preview.js';
import { systemPrompt } from '../review/ask/prompt.js';
import { toolsFor } from '../review/ask/tools.js';
import { scopeOfUnit } from '../review/context.js';
import { estimateTokens, pathsOf } from '../review/plan/pack.js';
import { schedule } from '../review/plan/plan.js';
import { fileEntry, prepare } from '../review/prepare/prepare.js';
import { findPrompt } from '../review/prompts/find.js';
import type { ReviewJob } from './review-change.js';

/** An assumption, thinking included: the real figure depends on the model and the effort. */
const OUTPUT_TOKENS_A_CALL = 4000;

/** Plans a review and prices it as one find and one triage for each unit, with no look-ups and a warm cache. */
export async function previewChange(job: Omit<ReviewJob, 'model'>): Promise<Preview> {
  const { rubric, model, catalog, guardrails } = job.settings;
  const { coverage, toReview, background } = await prepare(job);
  const { policy } = background;
  const units = schedule(toReview, {
    unitTokens: guardrails.limits.unit_tokens,
    policy,
    earlier: [],
    isUnchanged: () => false,
    suspects: new Set(),
  });
  const prefix = Math.ceil(estimateTokens(systemPrompt(rubric, policy.guidance) + JSON.stringify(toolsFor(rubric))));
  const sizes = units.map((unit) => ({ unit, own: Math.ceil(estimateTokens(findPrompt(unit, background))) }));

  const calls = sizes.flatMap(({ unit, own }, index) => {
    const { mode } = scopeOfUnit(unit, { background });
    const call = (written: number) => ({
      input_tokens: 0,
      output_tokens: OUTPUT_TOKENS_A_CALL,
      cache_write_tokens: written,
      cache_read_tokens: prefix + own - written,
    });
    return [call(index === 0 ? prefix + own : own), call(mode === 'self' ? 0 : own)];
  });
  const prices = calls.map((tokens) => dollarsFor(tokens, modelInfo(catalog, model)));
  const sum = (amounts: readonly number[]) => amounts.reduce((total, amount) => total + amount, 0);

  return {
    model,
    units: sizes.map(({ unit, own }) => ({
      id: unit.id,
      files: pathsOf(unit),
      input_tokens: prefix + own,
    })),
    files: coverage.map(fileEntry),
    estimate: {
      calls: calls.length,
      input_tokens: sum(calls.map((call) => call.cache_read_tokens + call.cache_write_tokens)),
      output_tokens: sum(calls.map((call) => call.output_tokens)),
      dollars: prices.every((price) => price !== null) ? Number(sum(prices).toFixed(4)) : null,
    },
  };
}
