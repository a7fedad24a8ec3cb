import { z } from 'zod';
import { EFFORTS } from './options.js';
import type { Tokens } from './usage.js';

const perMillion = z.number().nonnegative();

const modelInfoSchema = z.strictObject({
  /** Dollars per million tokens. */
  price: z
    .strictObject({
      input: perMillion,
      output: perMillion,
      cache_read: perMillion,
      cache_write: perMillion,
      /** Every price is multiplied by `factor` for a prompt of more than `above_tokens`. */
      long_prompt: z.strictObject({ above_tokens: z.int().positive(), factor: z.number().positive() }).optional(),
    })
    .nullable(),
  max_output_tokens: z.int().positive(),
  /** Empty when the model takes no effort setting. */
  efforts: z.array(z.enum(EFFORTS)),
  /** Left out for a model that thinks unasked. `adaptive` has to be asked for, and `off` does not take that. */
  thinking: z.enum(['adaptive', 'off']).optional(),
  /** The model that takes over a conversation which this one's safety classifier has stopped. */
  fallback: z.string().optional(),
});
export type ModelInfo = z.infer<typeof modelInfoSchema>;

/** The shape of `config/models.json`. */
export const modelCatalogSchema = z.strictObject({
  models: z.record(z.string(), modelInfoSchema),
});
export type ModelCatalog = z.infer<typeof modelCatalogSchema>;

/** Anthropic's name for a model that a cloud spells in its own way. */
export function plainName(id: string): string {
  return id
    .replace(/^.*\banthropic\./, '')
    .replace(/-v\d+(:\d+)?$/, '')
    .replace(/@(?=\d{8}$)/, '-')
    .replace(/@\w+$/, '');
}

/** What is known about a model, also when its id carries a release date or is spelt as Bedrock or Vertex do. */
export function modelInfo(catalog: ModelCatalog, id: string): ModelInfo | undefined {
  const name = plainName(id).replace(/-\d{8}$/, '');
  return Object.entries(catalog.models).find(([known]) => known === name)?.[1];
}

/** Null when the price is unknown. */
export function dollarsFor(tokens: Tokens, info: ModelInfo | undefined): number | null {
  const price = info?.price;
  if (!price) return null;
  const prompt = tokens.input_tokens + tokens.cache_read_tokens + tokens.cache_write_tokens;
  const factor = price.long_prompt && prompt > price.long_prompt.above_tokens ? price.long_prompt.factor : 1;
  const cost =
    tokens.input_tokens * price.input +
    tokens.output_tokens * price.output +
    tokens.cache_read_tokens * price.cache_read +
    tokens.cache_write_tokens * price.cache_write;
  return (cost * factor) / 1e6;
}
