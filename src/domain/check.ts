import { z } from 'zod';

export const CHECK_FORMATS = ['text', 'sarif', 'junit'] as const;

/** A command of the team's, from the base commit's settings. */
export interface Check {
  name: string;
  run: string;
  timeoutSeconds: number;
  ruleId: string;
  /** Undefined tells the format from the output. */
  format: (typeof CHECK_FORMATS)[number] | undefined;
  /** Where the settings declare it. A failure with no line of its own is cited there. */
  declaredAt: { file: string; line: number };
}

export const checkEntrySchema = z.object({
  name: z.string(),
  rule_id: z.string(),
  status: z.enum(['passed', 'failed', 'failed_on_base', 'timed_out', 'not_run', 'other_commit']),
  exit_code: z.int().nullable(),
  /** How it ended in a few words, or the gist of its output. */
  detail: z.string(),
});
export type CheckEntry = z.infer<typeof checkEntrySchema>;

export function ranToItsEnd({ status }: CheckEntry): boolean {
  return status === 'passed' || status === 'failed' || status === 'failed_on_base';
}

/** One complaint of a tool about a line of the head commit. Untrusted. */
export interface Diagnostic {
  /** The check's name, or the tool's in a SARIF file. */
  tool: string;
  ruleId: string;
  path: string;
  line: number;
  message: string;
}

/** What was seen when the team's tools ran. `checks` has one entry for each configured check. */
export interface ToolResults {
  checks: CheckEntry[];
  diagnostics: Diagnostic[];
}
