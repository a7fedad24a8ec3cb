import { z } from 'zod';
import { sha256 } from './hash.js';

export const SEVERITIES = ['high', 'medium', 'low'] as const;
export const severitySchema = z.enum(SEVERITIES);
export type Severity = z.infer<typeof severitySchema>;

export const SECURITY_RULE = 'R7';
export const DATA_INTEGRITY_RULE = 'R12';
export const CORRECTNESS_RULE = 'R13';

const text = z.string().trim().min(1);

/** Keys that only describe a rule (`good_answer`, `note`, `description`) are accepted and dropped. */
export const ruleSchema = z.object({
  id: z.string().regex(/^[A-Za-z][\w-]{0,39}$/, 'use letters, digits, "-" and "_", starting with a letter'),
  category: text,
  question: text,
  checks: z.union([z.array(text), text.transform((check) => [check])]),
  flag_when: text,
  severity_if_unjustified: severitySchema,
});
export type Rule = z.infer<typeof ruleSchema>;

export const rubricSchema = z
  .array(ruleSchema)
  .min(1)
  .superRefine((rules, context) => {
    // Answers are matched without regard to case, so ids must differ by more than that.
    const ids = rules.map((rule) => rule.id.toLowerCase());
    const repeat = ids.findIndex((id, index) => ids.indexOf(id) !== index);
    if (repeat >= 0) context.addIssue({ code: 'custom', path: [repeat, 'id'], message: 'an earlier rule has this id' });
  });
export type Rubric = readonly Rule[];

/** A rule that the rubric lacks weighs least. */
export function severityOf(rubric: Rubric, ruleId: string): Severity {
  return rubric.find(({ id }) => id === ruleId)?.severity_if_unjustified ?? 'low';
}

export function rubricSha256(rubric: Rubric): string {
  return sha256(JSON.stringify(rubric));
}
