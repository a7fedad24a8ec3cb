import { z } from 'zod';
import { packagePath } from '../install/package-root.js';
import { readJsonFile } from '../settings/config-file.js';

const share = z.number().min(0).max(1);

const evalsConfigSchema = z.strictObject({
  /** Folders under `fixtures/`. */
  packs: z.array(z.string().min(1)).min(1),
  cull: z.strictObject({ delete_above_noise: share, demote_above_noise: share, needs_context_above_abstention: share }),
  gate: z.strictObject({ min_quiet: share, max_high_rule_noise: share, min_recall: share }),
});
export type EvalsConfig = z.infer<typeof evalsConfigSchema>;

export function evalsConfig(): EvalsConfig {
  return readJsonFile(packagePath('config', 'evals.json'), evalsConfigSchema);
}
