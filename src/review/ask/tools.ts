import { z } from 'zod';
import { DEFECT_CODES } from '../../domain/defect-code.js';
import { OUTCOMES } from '../../domain/record.js';
import type { Rubric } from '../../domain/rubric.js';
import { CERTAINTIES } from '../claim.js';
import type { Tool } from '../ports/model.js';

export const SUBMIT_REVIEW = 'submit_review';
export const SUBMIT_TRIAGE = 'submit_triage';
export const SUBMIT_MERGE = 'submit_merge';

/** An enum that also takes another letter case, since that cannot change a verdict. */
export function anyCase<const T extends string>(values: readonly T[]) {
  const canonical = (value: unknown) =>
    values.find((known) => typeof value === 'string' && known.toLowerCase() === value.trim().toLowerCase()) ?? value;
  return z.preprocess(canonical, z.enum(values));
}

function ruleId(rubric: Rubric) {
  return anyCase(rubric.map((rule) => rule.id));
}

// Each item ends in a short field: a model may close an array early after an item that ends in long text.
export function submittedFindingSchema(rubric: Rubric) {
  return z.object({
    file: z.string().describe('The label of the file, such as F1.'),
    side: anyCase(['new', 'old']).describe('"old" for a line marked "-", otherwise "new".'),
    line: z.int().describe('The number printed on that line.'),
    end_line: z.int().nullable().default(null).describe('The last line, if the defect spans several.'),
    quote: z.string().describe('The text of that one line, without its marker and number.'),
    reason: z
      .string()
      .trim()
      .min(1)
      .describe('The trigger, the consequence and the remedy, in at most three sentences.'),
    rule_id: ruleId(rubric),
    code: anyCase([...DEFECT_CODES, 'other']).catch('other'),
    look_for: z
      .string()
      .nullable()
      .default(null)
      .describe('Null if the lines shown prove the claim. Otherwise the name to search the repository for.'),
    certainty: anyCase(CERTAINTIES),
  });
}

export function abstentionSchema(rubric: Rubric) {
  return z.object({ what: z.string().trim().min(1), rule_id: ruleId(rubric) });
}

export function decisionSchema(rubric: Rubric) {
  return z.object({
    id: z.string().describe('The candidate, such as C1.'),
    why: z.string().trim().min(1).describe('What you checked and what settles it, in one or two sentences.'),
    truth: anyCase(['confirmed', 'unproven', 'pre_existing', 'refuted', 'fixed']),
    duplicate_of: z.string().nullable().default(null),
    fix: z.string().nullable().default(null).describe('Whole lines to put in place of exactly the cited lines.'),
    rule_id: ruleId(rubric),
    harm: anyCase(['exploit', 'data_loss', 'other']),
    fix_at_once: z.boolean(),
  });
}

export const mergeSchema = z.object({
  groups: z.array(z.array(z.string())).describe('Each group lists findings with one root cause, such as ["C1","C4"].'),
});

export const LOOKUP_INPUTS = {
  read_file: z
    .object({ path: z.string(), from_line: z.int(), to_line: z.int() })
    .describe('Reads lines of a file as it is after the change. In a changed file the change is marked.'),
  search: z
    .object({ text: z.string(), path: z.string().describe('A folder or a file, or "" for the whole repository.') })
    .describe('Finds the lines that hold this text exactly. It is not a regular expression.'),
  list_files: z
    .object({ path: z.string().describe('A folder, or "" for the root.') })
    .describe('Lists the files and folders directly inside a folder.'),
};

/** The same for every unit and stage, since any difference would lose the prompt cache. */
export function toolsFor(rubric: Rubric): Tool[] {
  const review = z.object({
    findings: z.array(submittedFindingSchema(rubric)),
    rules: z.object(Object.fromEntries(rubric.map((rule) => [rule.id, z.enum(OUTCOMES)]))),
    missing: z.array(abstentionSchema(rubric)).describe('For each insufficient_context, what you lack.'),
  });
  const triage = z.object({ decisions: z.array(decisionSchema(rubric)) });
  return [
    strictTool(SUBMIT_REVIEW, review.describe('Submits the review of the change.')),
    strictTool(SUBMIT_TRIAGE, triage.describe('Submits a decision on each candidate. Only when asked to triage.')),
    strictTool(SUBMIT_MERGE, mergeSchema.describe('Groups findings by root cause. Only when asked to merge.')),
    ...Object.entries(LOOKUP_INPUTS).map(([name, input]) => strictTool(name, input)),
  ];
}

/** Keywords outside the providers' strict subset. Zod still enforces them on the answer. */
const NOT_STRICT = new Set(['$schema', 'default', 'minimum', 'maximum', 'minLength']);

/** Declares a tool from the schema that validates its input, so that the two cannot drift apart. */
export function strictTool(name: string, input: z.ZodObject): Tool {
  const json = JSON.stringify(z.toJSONSchema(input), (key, value: unknown) =>
    NOT_STRICT.has(key) && (value === null || typeof value !== 'object') ? undefined : value,
  );
  const { description, ...schema } = JSON.parse(json) as Record<string, unknown>;
  return { name, description: String(description), schema };
}
