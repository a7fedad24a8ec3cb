import { z } from 'zod';
import type { Edit } from '../../domain/finding.js';
import { editsOf, linesOfFix } from '../../domain/fix.js';
import type { Rubric } from '../../domain/rubric.js';
import { describeIssue } from '../../domain/schema-issue.js';
import type { Reading } from '../ask/conversation.js';
import { anyCase, ruleIdSchema, strictTool } from '../ask/tools.js';
import { HARMS, TRUTHS, type Assessment, type Candidate } from '../candidate.js';
import { pathCited } from '../find/ground.js';
import type { Tool } from '../ports/model.js';
import type { Unit } from '../unit.js';

export const SUBMIT_TRIAGE = 'submit_triage';

const proposalSchema = z.object({
  file: z.string().min(1).describe('The path of a file that exists.'),
  old: z.string().min(1).describe('One or more whole lines, exactly as they are after the change.'),
  new: z.string().describe('The lines to put in their place, or "" to delete them.'),
  line: z.int().positive().describe('The number of the first of the old lines.'),
});

function answerSchema(rubric: Rubric) {
  return z.object({
    id: z.string().describe('The candidate, such as C1.'),
    why: z.string().trim().min(1).describe('What you checked and what settles it, in one or two sentences.'),
    truth: anyCase(TRUTHS),
    duplicate_of: z.string().nullable().default(null),
    edits: z.array(proposalSchema).default([]),
    rule_id: ruleIdSchema(rubric),
    harm: anyCase(HARMS),
    confidence: z.number().min(0).max(1),
  });
}

export function triageTool(rubric: Rubric): Tool {
  const triage = z.object({ decisions: z.array(answerSchema(rubric)) });
  return strictTool(SUBMIT_TRIAGE, triage.describe('Submits a decision on each candidate. Only when asked to triage.'));
}

/** Triage's word on one candidate. `original` is the index of the candidate that it duplicates. */
export type TriageAnswer = Assessment & { original: number | null };

const envelopeSchema = z.object({ decisions: z.array(z.unknown()) });

/** Validates `submit_triage`, giving the sound decisions by the index of their candidate. */
export function readTriage(
  input: unknown,
  candidates: readonly Candidate[],
  unit: Unit,
  rubric: Rubric,
): Reading<Map<number, TriageAnswer>> {
  const decisions = new Map<number, TriageAnswer>();
  const envelope = envelopeSchema.safeParse(input);
  if (!envelope.success) return { value: decisions, problems: [describeIssue(envelope.error)] };

  // Answers that were recorded before there were edits have `fix`, the text in place of the cited lines.
  const schema = answerSchema(rubric).extend({ fix: z.string().nullable().default(null) });
  const entries = envelope.data.decisions.map((entry) => schema.safeParse(withConfidence(entry)));
  const problems = entries.flatMap(({ error }, index) =>
    error ? [`decisions[${index}]: ${describeIssue(error)}`] : [],
  );
  const sound = entries.flatMap(({ data }) => data ?? []);

  for (const [index, { location }] of candidates.entries()) {
    const own = sound.filter(({ id }) => indexOfCandidate(id, candidates.length) === index);
    const [decision] = own;
    if (!decision || own.length > 1) {
      problems.push(`${candidateId(index)} needs exactly one valid decision`);
      continue;
    }
    const edits = editsOf({ location, fix: decision.fix, edits: decision.edits.map((edit) => asEdit(edit, unit)) });
    const original = decision.duplicate_of ? indexOfCandidate(decision.duplicate_of, candidates.length) : null;
    if (original === undefined) problems.push(`"duplicate_of" of ${candidateId(index)} names no candidate`);
    else decisions.set(index, { ...decision, edits, original: original === index ? null : original });
  }
  return { value: decisions, problems };
}

function asEdit({ file, line, old, new: text }: z.infer<typeof proposalSchema>, unit: Unit): Edit {
  const removed = linesOfFix(old);
  const end_line = line + removed.length - 1;
  return { file: pathCited(file, unit) || file, line, end_line, removed, added: linesOfFix(text) };
}

const oldAnswerSchema = z.looseObject({ fix_at_once: z.boolean(), confidence: z.undefined().optional() });

/** Answers that were recorded before there was a score say yes or no. */
function withConfidence(entry: unknown): unknown {
  const old = oldAnswerSchema.safeParse(entry).data;
  return old ? { ...old, confidence: Number(old.fix_at_once) } : entry;
}

export function candidateId(index: number): string {
  return `C${index + 1}`;
}

export function indexOfCandidate(id: string, candidates: number): number | undefined {
  const index = Number(/^C(\d+)$/i.exec(id.trim())?.[1]) - 1;
  return index >= 0 && index < candidates ? index : undefined;
}
