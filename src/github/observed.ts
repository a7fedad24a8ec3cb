import { z } from 'zod';
import { checkEntrySchema } from '../domain/check.js';

const diagnosticsSchema = z.array(
  z.object({ tool: z.string(), ruleId: z.string(), path: z.string(), line: z.int(), message: z.string() }),
);

/** What the team's tools said of one commit, masked, for later runs that are not given their files. */
export const observedSchema = z.object({
  sha: z.string(),
  /** From a result file. `key` is a hash of the checks that were configured then. */
  results: z.object({ key: z.string(), checks: z.array(checkEntrySchema), diagnostics: diagnosticsSchema }).nullable(),
  /** From SARIF files. */
  sarif: diagnosticsSchema.or(z.literal('too-many')).nullable(),
});
export type Observed = z.infer<typeof observedSchema>;

/** Each part is kept whole or not at all, since a diagnostic that is left out would read as fixed. */
export function whatFits({ sha, results, sarif }: Observed, fits: (part: unknown) => boolean): Observed {
  return { sha, results: fits(results) ? results : null, sarif: fits(sarif) ? sarif : 'too-many' };
}
