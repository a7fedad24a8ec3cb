import { z } from 'zod';
import type { Edit } from '../../domain/finding.js';
import type { TestCommand, TestFile } from '../../domain/proof.js';
import { describeIssue } from '../../domain/schema-issue.js';
import type { Reading } from '../ask/conversation.js';
import { fence, quoted } from '../ask/listing.js';
import { lookUpTools } from '../ask/look-ups.js';
import { anyCase, strictTool } from '../ask/tools.js';
import type { Candidate } from '../candidate.js';
import type { Tool } from '../ports/model.js';
import { describeCandidate } from '../triage/prompt.js';

export const SUBMIT_TEST = 'submit_test';
export const SUBMIT_AUDIT = 'submit_audit';

export const testSchema = z.object({
  path: z.string().describe('Of a new file, from the root of the repository. "" if no test can show the harm.'),
  test: z.string().describe('The whole text of that file.'),
});

export const auditSchema = z.object({
  why: z.string().describe('What failed, and what that shows, in one or two sentences.'),
  shows: anyCase(['harm', 'intended', 'nothing']),
});

/** They are no part of the review's own tools, so that its requests are the same with and without proofs. */
export function proofTools(): Tool[] {
  return [
    strictTool(SUBMIT_TEST, testSchema.describe('Submits one new test file. Only when asked to prove.')),
    strictTool(SUBMIT_AUDIT, auditSchema.describe('Says what a failing test shows. Only when asked to audit.')),
    ...lookUpTools(),
  ];
}

export function readerOf<Answer>(schema: z.ZodType<Answer>): (input: unknown) => Reading<Answer | null> {
  return (input) => {
    const { data = null, error } = schema.safeParse(input);
    return { value: data, problems: error ? [describeIssue(error)] : [] };
  };
}

const PROVE = `# Your task: prove

The review has confirmed the defect below. Write one small test file that fails because of it, for the author to copy into the repository. You cannot run it. A program will, with the command below, in a sandbox with no network and with only the dependencies that are already installed.

- It must fail after the change, every time, and pass before the change. Use only what exists on both sides. For new code, which the old side lacks, it must pass once the proposed fix is applied.
- Assert the very harm that the finding names: the result that a user of this code is owed. Changes are meant to change behaviour, so a mere difference from the old side proves nothing.
- Run the real code, as its callers do. Do not read its source text, copy it into the test, mock the faulty part or tell the two sides apart. A server of the test's own on 127.0.0.1 is fine.
- Write one test with no more set-up than it needs, in the style of the tests beside it. It must end by itself within seconds, also when it fails.
- Put it where the team keeps its tests, under a new name that tells of this defect.

If no test can show the harm, as with a misleading name, or if the change evidently means this behaviour, give "" as the path.`;

export function provePrompt(candidate: Candidate, command: TestCommand, fix: readonly Edit[]): string {
  return [
    PROVE,
    `## The defect\n${describeCandidate(candidate)}`,
    `## What triage found\n${fence(candidate.triage?.why ?? '')}`,
    `## The proposed fix\n${fix.length > 0 ? fence(JSON.stringify(fix)) : 'There is none, so the test must pass before the change.'}`,
    `## The command\nIt runs at the root of the repository, with the file's path in $TEST.\n${fence(command.run)}`,
    `Call ${SUBMIT_TEST}.`,
  ].join('\n\n');
}

export function repairPrompt(flaw: string, output: string): string {
  return [
    `That test proves nothing. ${flaw}`,
    ...(output ? [fence(output)] : []),
    `Call ${SUBMIT_TEST} with the whole file, repaired. If the defect is not real, or no test can show it here, give "" as the path: never bend a test until it fails.`,
  ].join('\n\n');
}

const AUDIT = `# Your task: audit

Someone wrote the test below to prove a defect of this change. If you accept it, the author is told that the defect is proved, so a wrong yes costs more than a wrong no. Say what its failure shows.

- "harm": it runs the real code in a way that real use can, and it fails on the very harm that the finding names, which the author cannot have meant.
- "intended": it pins behaviour that the change evidently sets out to alter, or a trade-off that the author chose. That is a difference, and no defect.
- "nothing": it fails for another reason than the finding gives; or it reads the source's text, mocks the faulty part or depends on a private detail that was merely renamed; or the old side has the same fault.`;

export function auditPrompt(
  candidate: Candidate,
  file: TestFile,
  output: string,
  baseOutput: string | null,
  fix: readonly Edit[],
): string {
  return [
    AUDIT,
    `## The finding\n${describeCandidate(candidate)}`,
    `## The test\n${fence(`${quoted(file.path)}\n${file.test}`)}`,
    `## Its failure after the change\n${fence(output)}`,
    baseOutput === null
      ? 'It passes before the change.'
      : `## Its failure before the change\n${fence(baseOutput)}\n\n## The fix with which it passes\n${fence(JSON.stringify(fix))}`,
    `Call ${SUBMIT_AUDIT}.`,
  ].join('\n\n');
}
