import { z } from 'zod';
import type { Rubric } from '../../domain/rubric.js';
import type { Tool } from '../ports/model.js';

/** Keywords outside the providers' strict subset. Zod still enforces them on the answer. */
const NOT_STRICT = new Set([
  '$schema',
  'default',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'minLength',
]);

/** Declares a tool from the schema that validates its input, so that the two cannot drift apart. */
export function strictTool(name: string, input: z.ZodObject): Tool {
  const json = JSON.stringify(z.toJSONSchema(input), (key, value: unknown) =>
    NOT_STRICT.has(key) && (value === null || typeof value !== 'object') ? undefined : value,
  );
  const { description, ...schema } = JSON.parse(json) as Record<string, unknown>;
  return { name, description: String(description), schema };
}

/** An enum that also takes another letter case, since that cannot change a verdict. */
export function anyCase<const T extends string>(values: readonly T[]) {
  const canonical = (value: unknown) =>
    values.find((known) => typeof value === 'string' && known.toLowerCase() === value.trim().toLowerCase()) ?? value;
  return z.preprocess(canonical, z.enum(values));
}

export function ruleIdSchema(rubric: Rubric) {
  return anyCase(rubric.map((rule) => rule.id));
}
