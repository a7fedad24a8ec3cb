import { z } from 'zod';
import { DEFECT_CODES } from '../../domain/defect-code.js';
import { dismissedSchema, findingSchema, listedSchema, noteSchema } from '../../domain/finding.js';
import { overrideSchema } from '../../domain/record.js';
import { clip } from '../../domain/text.js';

/** What was decided of one candidate, in the spelling of the stored state. */
const decisionSchema = z.object({
  claim: listedSchema.omit({ fingerprint: true }).extend({ code: z.enum(DEFECT_CODES).nullable() }),
  fate: z.enum(['finding', 'note', 'dismissed']),
  why: z.string().default(''),
  by: dismissedSchema.shape.by.default('triage'),
  fix: findingSchema.shape.fix.default(null),
  also_at: findingSchema.shape.also_at.default([]),
});

/** What one review of a pull request hands to the next. Whoever stores it must also vouch for it. */
export const memorySchema = z.object({
  /** The commit that was last reviewed. */
  head_sha: z.string().nullable(),
  /** Spent on this pull request so far. */
  dollars: z.number().nonnegative(),
  /** Units that were answered in full, under the hash of all that they were asked. */
  units: z.array(
    z.object({
      key: z.string(),
      files: z.array(z.string()),
      mode: z.enum(['self', 'separate']),
      abstentions: z.array(z.object({ rule_id: z.string(), missing: z.string() })),
      lookups: z.array(z.object({ tool: z.string(), query: z.string(), bytes: z.int(), sha256: z.string() })),
      /** At the lines of the renumbered unit. */
      rulings: z.array(decisionSchema),
    }),
  ),
  /** The answer of the step across units, under the hash of its question. */
  merge: z.object({ key: z.string(), groups: z.array(z.array(z.int())) }).nullable(),
  /** Findings that stand, worst first, with those that a maintainer dismissed. Each has a trace to its line. */
  findings: z.array(findingSchema.extend({ anchor: z.string(), around: z.array(z.string()).default([]) })),
  fixed: z.array(noteSchema),
  /** Short hashes of what has been reviewed, run together: of each line, and of each file for when that is too much. */
  seen: z.object({ lines: z.string(), files: z.string() }),
  dismissals: z.array(overrideSchema.extend({ fingerprint: z.string() })),
  /** Both hold for one commit only. */
  accepted: overrideSchema.extend({ sha: z.string() }).nullable(),
  requested: z.object({ who: z.string(), sha: z.string() }).nullable(),
});
export type Memory = z.infer<typeof memorySchema>;

export const NO_MEMORY: Memory = {
  head_sha: null,
  dollars: 0,
  units: [],
  merge: null,
  findings: [],
  fixed: [],
  seen: { lines: '', files: '' },
  dismissals: [],
  accepted: null,
  requested: null,
};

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
  while (memory.units.length > 0) yield (memory = { ...memory, units: memory.units.slice(0, shorter(memory.units)) });
  const brief = memory.findings.map((finding) => ({
    ...finding,
    reason: clip(finding.reason, SHORT_REASON),
    fix: null,
  }));
  yield (memory = { ...memory, findings: brief, merge: null, seen: NO_MEMORY.seen });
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
