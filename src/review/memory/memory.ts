import { z } from 'zod';
import { DEFECT_CODES } from '../../domain/defect-code.js';
import { explainedSchema, findingSchema, listedSchema, type Listed } from '../../domain/finding.js';
import { lookupSchema, overrideSchema } from '../../domain/record.js';
import { clip } from '../../domain/text.js';
import { assessmentSchema } from '../candidate.js';

/** How a later run finds a cited line again. `around` has hashes of the line above, the line, the one below and the range. */
const traceSchema = z.object({ anchor: z.string(), around: z.array(z.string()).default([]) });
export type Trace = z.infer<typeof traceSchema>;

const kept = { ...traceSchema.shape, cause: z.string().optional(), statesCause: z.boolean().optional() };

/** A candidate that was no finding, with the facts that made it so. */
const judgedSchema = listedSchema.extend({
  ...kept,
  code: z.enum(DEFECT_CODES).nullable(),
  severity: findingSchema.shape.severity,
  lookFor: z.string().nullish(),
  refuted: z.string().optional(),
  triage: assessmentSchema.optional(),
});

/** What one review of a pull request hands to the next. Whoever stores it must also vouch for it. */
export const memorySchema = z.object({
  /** The commit that was last reviewed. */
  head_sha: z.string().nullable(),
  /** Spent on this pull request so far. */
  dollars: z.number().nonnegative(),
  /** Units that were answered in full. One from before passages were kept has none, and is asked again. */
  units: z.array(
    z.object({
      id: z.string().default(''),
      files: z.array(z.string()),
      /** For each file, the marks of the passages that were answered, run together. */
      passages: z.array(z.string()).default([]),
      /** A hash of them all, for when the marks are too many to keep. */
      key: z.string(),
      mode: z.enum(['self', 'separate']),
      abstentions: z.array(z.object({ rule_id: z.string(), missing: z.string() })),
      lookups: z.array(lookupSchema.omit({ unit: true })),
      candidates: z.array(judgedSchema).default([]),
      warnings: z.array(z.string()).default([]),
      summary: z.string().default(''),
    }),
  ),
  /** Goes into the marks. */
  salt: z.string().default(''),
  /** Findings that stand, worst first, with their duplicates and those that were dismissed. */
  findings: z.array(
    findingSchema.extend({
      ...kept,
      reported: z.boolean().default(true),
      /** The commit on which its `proof` held. */
      proved_at: z.string().optional(),
      /** Its line as it was judged, if it has been edited since. */
      judged_quote: z.string().optional(),
      /** Its file's path on the base, if the change renames that. */
      base_path: z.string().optional(),
      /** Of a secret: see `secretMark`. */
      secret_mark: z.string().optional(),
    }),
  ),
  /** What the model raised and no triage has settled. */
  unresolved: z.array(judgedSchema.omit({ triage: true })).default([]),
  fixed: z.array(explainedSchema.extend({ reported: z.boolean().default(true) })),
  /** Short hashes of what has been reviewed, run together: of each line, and of each file for when that is too much. */
  seen: z.object({ lines: z.string(), files: z.string() }),
  dismissals: z.array(
    overrideSchema.extend({
      fingerprint: z.string(),
      /** What the maintainer named, so that it still counts once its code is gone. Its duplicates have none. */
      of: z.object({ rule_id: z.string(), isNote: z.boolean() }).optional(),
    }),
  ),
  /** Both hold for one commit only. */
  accepted: overrideSchema.extend({ sha: z.string() }).nullable(),
  requested: z.object({ who: z.string(), sha: z.string() }).nullable(),
});
export type Memory = z.infer<typeof memorySchema>;

export const NO_MEMORY: Memory = {
  head_sha: null,
  dollars: 0,
  units: [],
  salt: '',
  findings: [],
  unresolved: [],
  fixed: [],
  seen: { lines: '', files: '' },
  dismissals: [],
  accepted: null,
  requested: null,
};

export type Told = Listed & { status: 'open' | 'dismissed' | 'fixed'; isNote: boolean };

/** All that the author may have heard of, findings first, and what has become of it. */
export function toldOf({ findings, fixed, units, dismissals }: Memory): Told[] {
  const standing = (entry: Listed, isNote: boolean): Told => {
    const dismissal = dismissals.find(({ fingerprint }) => fingerprint === entry.fingerprint);
    return { ...entry, status: dismissal ? 'dismissed' : 'open', isNote: dismissal?.of?.isNote ?? isNote };
  };
  return [
    ...findings.filter(({ reported }) => reported).map((finding) => standing(finding, false)),
    ...fixed.filter(({ reported }) => reported).map((one): Told => ({ ...one, status: 'fixed', isNote: false })),
    ...units.flatMap(({ candidates }) => candidates.map((note) => standing(note, true))),
  ];
}

const SHORT_REASON = 160;

/**
 * The memory, then ever smaller ones, for a store with a limit. What goes first only costs a repeated call. Findings
 * go only after every unit has, so that what is forgotten is reviewed again.
 */
export function* shrinking(whole: Memory): Generator<Memory> {
  let memory = whole;
  yield memory;
  yield (memory = { ...memory, seen: { ...memory.seen, lines: '' } });
  yield (memory = { ...memory, fixed: [] });
  if (memory.findings.some(({ proof }) => proof))
    yield (memory = { ...memory, findings: memory.findings.map((finding) => ({ ...finding, proof: null })) });
  yield (memory = { ...memory, units: memory.units.map((unit) => ({ ...unit, passages: [] })) });
  while (memory.units.length > 0) yield (memory = { ...memory, units: memory.units.slice(0, shorter(memory.units)) });
  if (memory.unresolved.length > 0) yield (memory = { ...memory, unresolved: [] });
  const brief = memory.findings.map((finding) => ({
    ...finding,
    reason: clip(finding.reason, SHORT_REASON),
    why: '',
    edits: [],
    fix: null,
  }));
  yield (memory = { ...memory, findings: brief, seen: NO_MEMORY.seen });
  while (memory.findings.length > 0 || memory.dismissals.length > 0) {
    const { findings, dismissals } = memory;
    yield (memory =
      findings.length > 0
        ? { ...memory, findings: findings.slice(0, shorter(findings)) }
        : { ...memory, dismissals: dismissals.slice(dismissals.length - shorter(dismissals)) });
  }
}

function shorter(list: readonly unknown[]): number {
  return Math.floor(list.length * 0.75);
}
