import { z } from 'zod';

/** A new file with a test in it. Untrusted: a model wrote it. */
export interface TestFile {
  path: string;
  test: string;
}

/** A test that was seen to fail, twice, on the reviewed commit. */
export const proofSchema = z.object({
  /** `regression` passes on the merge base. `cured` passes once the finding's fix is applied. */
  kind: z.enum(['regression', 'cured']),
  path: z.string().min(1),
  test: z.string(),
  /** What its failure printed, masked and shortened. */
  output: z.string(),
});
export type Proof = z.infer<typeof proofSchema>;

/** How the team runs one test file, from the base commit's settings. */
export interface TestCommand {
  /** Whether it is the command for a finding in this file. */
  covers(path: string): boolean;
  /** A shell command, which finds the test's path in `$TEST`. */
  run: string;
}

export function commandFor(commands: readonly TestCommand[], path: string): TestCommand | undefined {
  return commands.find((command) => command.covers(path));
}

/** pytest marks them itself, and repeats some in its summary. */
const MARKED_LINE = /^E\s/;
const FAILURE_LINE = /(?:Error|Exception)\b[^:]{0,40}:|^\W*(?:error|expected|actual|received)\b/i;
/** Jest and Mocha show the values only as a diff. */
const DIFF_LINE = /^\s*[-+](?![-+])\s*\S/;

/** The lines of a test's output that say how it failed, or all of them if none is recognised. */
export function tellingLines(output: string): string[] {
  const lines = output.split('\n');
  const marked = lines.filter((line) => MARKED_LINE.test(line));
  const telling = lines.filter((line) => FAILURE_LINE.test(line) || DIFF_LINE.test(line));
  return [marked, telling].find((found) => found.length > 0) ?? lines;
}
