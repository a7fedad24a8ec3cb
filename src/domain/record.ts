import { z } from 'zod';
import { checkEntrySchema } from './check.js';
import { dismissedSchema, explainedSchema, findingSchema, noteSchema, unresolvedSchema } from './finding.js';
import { FAIL_ON, MODES } from './options.js';
import { severitySchema } from './rubric.js';
import { usageSchema } from './usage.js';

export const FORMAT_VERSION = 1;

export const VERDICTS = ['APPROVE', 'REQUEST_CHANGES', 'BLOCK', 'SKIPPED'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const OUTCOMES = ['pass', 'fail', 'insufficient_context'] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** A file's reason in an offline record, when it was searched for secrets and other faults of plain text alone. */
export const NO_CODE_DETECTOR = 'no code detector covers its language';

/** A file's reason when it was skipped because the review was asked to cover other paths only. */
export const OUTSIDE_PATHS = 'outside --path';

const count = z.int().nonnegative();

/** What a maintainer decided by a command. */
export const overrideSchema = z.object({ who: z.string(), why: z.string() });

export const lookupSchema = z.object({
  unit: z.string(),
  tool: z.string(),
  query: z.string(),
  bytes: count,
  sha256: z.string(),
  /** It brought nothing that could be relied on. */
  failed: z.boolean().default(false),
});

export const recordFieldsSchema = z.object({
  format_version: z.literal(FORMAT_VERSION),
  run_id: z.string(),
  engine_version: z.string(),
  /** Who answered the rubric: a provider, `agent`, `agent-command`, or null when nobody was asked. */
  provider: z.string().nullable(),
  model: z.string().nullable(),
  mode: z.enum(MODES),
  /** Only detectors ran, so the rubric was not evaluated. */
  offline: z.boolean(),
  started_at: z.iso.datetime({ offset: true }),
  finished_at: z.iso.datetime({ offset: true }),
  /** As OWNER/NAME. Both are null outside a pull request. */
  repository: z.string().nullable().default(null),
  pull_request: z.int().positive().nullable().default(null),
  base_sha: z.string().nullable(),
  head_sha: z.string().nullable(),
  diff_sha256: z.string(),
  rubric_sha256: z.string(),
  rubric: z.array(z.object({ id: z.string(), category: z.string(), severity: severitySchema })),
  verdict: z.enum(VERDICTS),
  complete: z.boolean(),
  /** What the change does and where its risk lies, in the model's words. It bears on nothing. */
  summary: z.string().nullable().default(null),
  gate: z.object({
    /** Null when nobody chose a gate. */
    fail_on: z.enum(FAIL_ON).nullable(),
    /** Who asked for this review by a command. */
    requested_by: z.string().nullable(),
    /** Lets this commit through. The verdict stays as it is. */
    accepted: overrideSchema.nullable(),
    fails: z.boolean(),
  }),
  /** Each effective setting, and where it came from. */
  settings: z.array(z.object({ name: z.string(), value: z.string(), origin: z.string() })),
  /** What was planned: each unit owes one outcome for each of its rules. */
  units: z.array(
    z.object({
      id: z.string(),
      files: z.array(z.string()),
      rules: z.array(z.string()),
      /** Null for the units of detectors and checks. */
      mode: z.enum(MODES).nullable(),
      /** An earlier run's answer still held, so no model was asked. */
      reused: z.boolean(),
    }),
  ),
  files: z.array(
    z.object({
      path: z.string(),
      status: z.enum(['reviewed', 'skipped', 'unreviewed']),
      reason: z.string().nullable(),
      additions: count,
      deletions: count,
      /** Set where a path's gate differs from `gate.fail_on`. */
      fail_on: z.enum(FAIL_ON).optional(),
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
  /** Candidates that could not be decided. Their rules are unanswered. */
  unresolved: z.array(unresolvedSchema),
  /** Findings of earlier runs that no longer stand, at the places they had then. */
  fixed: z.array(explainedSchema),
  checks: z.array(checkEntrySchema),
  lookups: z.array(lookupSchema),
  /** Things a reader should know that do not bear on the verdict. */
  warnings: z.array(z.string()),
  usage: usageSchema,
});

export type RecordFields = z.infer<typeof recordFieldsSchema>;

/** Only `buildRecord` and `recordSchema` can make one. */
export type ReviewRecord = RecordFields & z.$brand<'ReviewRecord'>;
export type RecordDraft = Omit<RecordFields, 'format_version' | 'verdict' | 'complete' | 'gate'> & {
  gate: Omit<RecordFields['gate'], 'fails'>;
};
export type SettingEntry = RecordFields['settings'][number];
export type FileEntry = RecordFields['files'][number];
export type RuleResult = RecordFields['rule_results'][number];
export type RuleError = RecordFields['rule_errors'][number];
export type Lookup = RecordFields['lookups'][number];
