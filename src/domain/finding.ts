import { z } from 'zod';
import { severitySchema } from './rubric.js';

const lineNumber = z.int().positive();

export const locationSchema = z.object({
  file: z.string().min(1),
  line: lineNumber,
  end_line: lineNumber.nullable(),
  side: z.enum(['old', 'new']),
});
export type Location = z.infer<typeof locationSchema>;

/** What stands behind a claim: who made it, and what has confirmed it since. */
export const backingSchema = z.enum(['model', 'detector', 'look-up', 'triage']);
export type Backing = z.infer<typeof backingSchema>;

/** A claimed defect whose citation is real. */
export const candidateSchema = z.object({
  rule_id: z.string(),
  unit: z.string(),
  reason: z.string().min(1),
  fingerprint: z.string().min(1),
  location: locationSchema,
  /** The cited line as the change has it, with secrets masked. */
  quote: z.string(),
  /** A detector's code such as `security:sql-injection`, when the defect is of such a kind. */
  code: z.string().nullable(),
  backed_by: z.array(backingSchema),
});
export type Candidate = z.infer<typeof candidateSchema>;

export const findingSchema = candidateSchema.extend({
  severity: severitySchema,
  /** Text proposed in place of the cited lines. */
  fix: z.string().nullable(),
  /** Other places with the same root cause. */
  also_at: z.array(locationSchema).default([]),
});
export type Finding = z.infer<typeof findingSchema>;

/** True but minor; `why` says what kept it from being a finding. */
export const noteSchema = candidateSchema.extend({ why: z.string() });
export type Note = z.infer<typeof noteSchema>;

export const dismissedSchema = noteSchema.extend({ by: z.enum(['detector', 'triage']) });
export type Dismissed = z.infer<typeof dismissedSchema>;
