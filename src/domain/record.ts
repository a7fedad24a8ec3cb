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
  /** `1`. A newer record is refused. */
  format_version: z.literal(FORMAT_VERSION),
  /** Unique to the run. */
  run_id: z.string(),
  /** lazycoder's version. */
  engine_version: z.string(),
  /** Who answered: a provider, `agent`, `agent-command`, or null for nobody. */
  provider: z.string().nullable(),
  /** The model, or null. */
  model: z.string().nullable(),
  /** The run's mode. */
  mode: z.enum(MODES),
  /** Only the detectors ran. */
  offline: z.boolean(),
  /** An ISO time. */
  started_at: z.iso.datetime({ offset: true }),
  /** An ISO time. */
  finished_at: z.iso.datetime({ offset: true }),
  /** `OWNER/NAME`, or null outside a pull request. */
  repository: z.string().nullable().default(null),
  /** Its number, or null. */
  pull_request: z.int().positive().nullable().default(null),
  /** The commit before the change, or null. */
  base_sha: z.string().nullable(),
  /** The commit after it, or null. */
  head_sha: z.string().nullable(),
  /** What was reviewed. */
  diff_sha256: z.string(),
  /** What it was reviewed against. */
  rubric_sha256: z.string(),
  /** Each rule's `id`, `category` and `severity`. */
  rubric: z.array(z.object({ id: z.string(), category: z.string(), severity: severitySchema })),
  /** `APPROVE`, `REQUEST_CHANGES`, `BLOCK` or `SKIPPED`. */
  verdict: z.enum(VERDICTS),
  /** Nothing was left unread or undecided. */
  complete: z.boolean(),
  /** What the change does, in the model's words. It bears on nothing. */
  summary: z.string().nullable().default(null),
  /** `fail_on`, `requested_by`, `accepted` (`who`, `why`) and `fails`. */
  gate: z.object({
    /** Null when nobody chose a gate. */
    fail_on: z.enum(FAIL_ON).nullable(),
    /** Who asked for this review by a command. */
    requested_by: z.string().nullable(),
    /** Lets this commit through. The verdict stays as it is. */
    accepted: overrideSchema.nullable(),
    fails: z.boolean(),
  }),
  /** Each effective setting's `name`, `value` and `origin`. */
  settings: z.array(z.object({ name: z.string(), value: z.string(), origin: z.string() })),
  /** What was planned: `id`, `files`, `rules`, `mode` and `reused`. A unit owes one outcome for each of its rules. */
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
  /** Every changed `path`, with its `status` (`reviewed`, `skipped` or `unreviewed`) and the `reason`. */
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
  /** One `outcome` for each rule and unit: `pass`, `fail` or `insufficient_context`, the last with what is `missing`. */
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
  /** Rules that got no usable answer in a unit. */
  rule_errors: z.array(z.object({ rule_id: z.string(), unit: z.string(), message: z.string() })),
  /** Candidates that stand. Only these fail a rule. */
  findings: z.array(findingSchema),
  /** Less certain candidates, with `why`. Those that are `shown` appear as worth a look. */
  notes: z.array(noteSchema),
  /** Candidates that were set aside, with `why`, `by` (`detector`, `triage`, `settings` or `maintainer`) and `who`. */
  dismissed: z.array(dismissedSchema),
  /** Candidates that could not be decided, with `why`. Their rules are unanswered. */
  unresolved: z.array(unresolvedSchema),
  /** Findings of earlier runs that no longer stand, at the places they had then. */
  fixed: z.array(explainedSchema),
  /** Each configured check, with its `status`. */
  checks: z.array(checkEntrySchema),
  /** What the model read outside the diff, and whether that `failed`. */
  lookups: z.array(lookupSchema),
  /** Remarks that do not bear on the verdict. */
  warnings: z.array(z.string()),
  /** Calls, tokens and `dollars`, in total and under `stages`. An unknown price is null. */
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
