import { z } from 'zod';
import { candidateSchema, dismissedSchema, findingSchema, noteSchema } from './finding.js';
import { MODES } from './options.js';
import { contradictions } from './record-invariants.js';
import { severitySchema } from './rubric.js';
import { usageSchema } from './usage.js';
import { decide, VERDICTS } from './verdict.js';

export const FORMAT_VERSION = 1;

/** The unit of findings that detectors establish alone. It plans no outcomes and can only fail a rule. */
export const DETECTOR_UNIT = 'detectors';

export const OUTCOMES = ['pass', 'fail', 'insufficient_context'] as const;
export type Outcome = (typeof OUTCOMES)[number];

const count = z.int().nonnegative();

const fieldsSchema = z.object({
  format_version: z.literal(FORMAT_VERSION),
  run_id: z.string(),
  engine_version: z.string(),
  /** Who answered the rubric: `anthropic`, `agent`, or null when nobody was asked. */
  provider: z.string().nullable(),
  model: z.string().nullable(),
  mode: z.enum(MODES),
  /** Only detectors ran, so the rubric was not evaluated. */
  offline: z.boolean(),
  started_at: z.iso.datetime(),
  finished_at: z.iso.datetime(),
  base_sha: z.string().nullable(),
  head_sha: z.string().nullable(),
  diff_sha256: z.string(),
  rubric_sha256: z.string(),
  rubric: z.array(z.object({ id: z.string(), category: z.string(), severity: severitySchema })),
  verdict: z.enum(VERDICTS),
  complete: z.boolean(),
  /** What was planned: each unit owes one outcome for each of its rules. */
  units: z.array(z.object({ id: z.string(), files: z.array(z.string()), rules: z.array(z.string()) })),
  files: z.array(
    z.object({
      path: z.string(),
      status: z.enum(['reviewed', 'skipped', 'unreviewed']),
      reason: z.string().nullable(),
      additions: count,
      deletions: count,
    }),
  ),
  rule_results: z.array(
    z.object({
      rule_id: z.string(),
      unit: z.string(),
      outcome: z.enum(OUTCOMES),
      severity: severitySchema,
      /** What an abstention lacked. */
      missing: z.string().nullable(),
    }),
  ),
  rule_errors: z.array(z.object({ rule_id: z.string(), unit: z.string(), message: z.string() })),
  findings: z.array(findingSchema),
  notes: z.array(noteSchema),
  dismissed: z.array(dismissedSchema),
  /** Candidates whose triage failed. Their rules are unanswered. */
  unresolved: z.array(candidateSchema),
  lookups: z.array(
    z.object({ unit: z.string(), tool: z.string(), query: z.string(), bytes: count, sha256: z.string() }),
  ),
  /** Things a reader should know that do not bear on the verdict. */
  warnings: z.array(z.string()),
  usage: usageSchema,
});

export type RecordFields = z.infer<typeof fieldsSchema>;

/** Refuses a record that contradicts itself. The stored verdict is not compared: that is what replay reports. */
export const recordSchema = fieldsSchema
  .superRefine((record, context) => {
    for (const message of contradictions(record)) context.addIssue({ code: 'custom', message });
  })
  .brand<'ReviewRecord'>();

/** Only `buildRecord` and `recordSchema` can make one. */
export type ReviewRecord = z.infer<typeof recordSchema>;
export type RecordDraft = Omit<RecordFields, 'format_version' | 'verdict' | 'complete'>;
export type FileEntry = RecordFields['files'][number];
export type RuleResult = RecordFields['rule_results'][number];
export type RuleError = RecordFields['rule_errors'][number];
export type Lookup = RecordFields['lookups'][number];

/** The verdict is derived here, so no caller can state one. */
export function buildRecord(draft: RecordDraft): ReviewRecord {
  return recordSchema.parse({ ...draft, format_version: FORMAT_VERSION, ...decide(draft) });
}
