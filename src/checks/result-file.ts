import { z } from 'zod';
import { InputError, messageOf } from '../domain/errors.js';
import { describeIssue } from '../domain/schema-issue.js';

export const RESULT_FORMAT_VERSION = 1;

const commitSchema = z.string().regex(/^[0-9a-f]{40}(?:[0-9a-f]{24})?$/);

const checkResultSchema = z
  .object({
    name: z.string(),
    run: z.string(),
    status: z.enum(['passed', 'failed', 'failed_on_base', 'timed_out', 'not_run']),
    exit_code: z.int().nullable(),
    /** How it ended, in a sentence. */
    detail: z.string().max(2000),
    stdout: z.string(),
    stderr: z.string(),
  })
  .refine(({ status, exit_code }) => (status === 'passed') === (exit_code === 0), 'status and exit_code disagree');
export type CheckResult = z.infer<typeof checkResultSchema>;

const resultFileSchema = z.object({
  format_version: z.literal(RESULT_FORMAT_VERSION),
  head_sha: commitSchema,
  base_sha: commitSchema,
  /** Where the checks saw the tree, which the absolute paths in their output start with. */
  root: z.string().max(4096),
  checks: z
    .array(checkResultSchema)
    .refine((checks) => new Set(checks.map(({ name }) => name)).size === checks.length, 'a name appears twice'),
});
export type ResultFile = z.infer<typeof resultFileSchema>;

export function parseResultFile(text: string, file: string): ResultFile {
  try {
    return resultFileSchema.parse(JSON.parse(text));
  } catch (cause) {
    const problem = cause instanceof z.ZodError ? describeIssue(cause) : messageOf(cause);
    throw new InputError(
      `${file} is not a result of lazycoder checks (${problem}). Write it again with this version of lazycoder.`,
      { cause },
    );
  }
}
