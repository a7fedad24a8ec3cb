import { z } from 'zod';
import { FAIL_ON } from './options.js';
import { proofSchema } from './proof.js';
import { severitySchema } from './rubric.js';

/** The units of findings that need no model. They plan no outcomes, and can only fail a rule. */
export const DETECTOR_UNIT = 'detectors';
export const CHECK_UNIT = 'checks';

const lineNumber = z.int().positive();

export const locationSchema = z.object({
  file: z.string().min(1),
  line: lineNumber,
  end_line: lineNumber.nullable(),
  side: z.enum(['old', 'new']),
});
export type Location = z.infer<typeof locationSchema>;

/** What stands behind a candidate: who made it, and what has confirmed it since. */
const backingSchema = z.enum(['model', 'detector', 'check', 'look-up', 'triage', 'test']);
export type Backing = z.infer<typeof backingSchema>;

/** A candidate as the record lists it, whatever became of it. */
export const listedSchema = z.object({
  /** The rule that it falls under. */
  rule_id: z.string(),
  /** The unit that raised it. */
  unit: z.string(),
  /** What is said to be wrong. */
  reason: z.string().min(1),
  /** Its identity across runs. */
  fingerprint: z.string().min(1),
  /** `file`, `line`, `end_line` and `side`. Side `old` is a removed line, numbered as before the change. */
  location: locationSchema,
  /** The cited line, with secrets masked. */
  quote: z.string(),
  /** A detector's code such as `security:sql-injection`, or null. */
  code: z.string().nullable(),
  /** The check or SARIF tool that reported it, or null. */
  tool: z.string().nullable(),
  /** Any of `model`, `detector`, `check`, `look-up`, `triage` and `test`. */
  backed_by: z.array(backingSchema),
  /** Where the quote was found: in the `diff`, elsewhere in the `file`, or `none`. */
  placement: z.enum(['diff', 'file', 'none']).default('diff'),
  /** The chance that the author would fix it, from 0 to 1. Null if nobody judged that. */
  confidence: z.number().min(0).max(1).nullable().default(null),
});
export type Listed = z.infer<typeof listedSchema>;

/** Whole lines of a file at the head, and those to put in their place. */
export const editSchema = z.object({
  file: z.string().min(1),
  line: lineNumber,
  end_line: lineNumber,
  /** With secrets masked. */
  removed: z.array(z.string()),
  added: z.array(z.string()),
});
export type Edit = z.infer<typeof editSchema>;

export const findingSchema = listedSchema.extend({
  /** Always the rule's. */
  severity: severitySchema,
  /** What triage checked, and what settled it. Empty if no model confirmed it. */
  why: z.string().default(''),
  /** The proposed fix, which applies whole or not at all. Each edit has `file`, `line`, `end_line`, `removed` and `added`. */
  edits: z.array(editSchema).default([]),
  /** Each file parsed no worse with its edits than before. Otherwise they are only advice. */
  edits_checked: z.boolean().default(false),
  /** The same fix as text in place of the cited lines, if it touches no others. */
  fix: z.string().nullable(),
  /** The same as `edits_checked`, for `fix`. */
  fix_checked: z.boolean(),
  /** A test that fails because of it: `kind`, `path`, `test` and `output`. Otherwise null. */
  proof: proofSchema.nullable().default(null),
  /** Other places with the same root cause. */
  also_at: z.array(locationSchema),
  /** `new`; `open` if an earlier run reported it; `late` if it is new on a line that was reviewed before. */
  history: z.enum(['new', 'late', 'open']),
  /** Set if it lies in an unchanged file that has a gate. It meets that as well as those of the changed files. */
  fail_on: z.enum(FAIL_ON).optional(),
});
export type Finding = z.infer<typeof findingSchema>;

/** A candidate that is no finding, or no longer one, and why. */
export const explainedSchema = listedSchema.extend({ why: z.string() });

/** One that is `shown` is in plain view, after the findings. No note fails a rule. */
export const noteSchema = explainedSchema.extend({
  shown: z.boolean().default(false),
  history: findingSchema.shape.history.default('new'),
});
export type Note = z.infer<typeof noteSchema>;

/** Records from before the reason was kept have it only among their rule errors. */
export const unresolvedSchema = listedSchema.extend({ why: z.string().default('') });

export const dismissedSchema = explainedSchema.extend({
  by: z.enum(['detector', 'triage', 'settings', 'maintainer']),
  /** The maintainer's login. */
  who: z.string().nullable(),
});
export type Dismissed = z.infer<typeof dismissedSchema>;
