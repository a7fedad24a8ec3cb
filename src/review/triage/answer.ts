import { z } from 'zod';
import type { Rubric } from '../../domain/rubric.js';
import { describeIssue } from '../../domain/schema-issue.js';
import type { Reading } from '../ask/conversation.js';
import { anyCase, ruleIdSchema, strictTool } from '../ask/tools.js';
import { HARMS, TRUTHS, type Assessment } from '../candidate.js';
import type { Tool } from '../ports/model.js';

export const SUBMIT_TRIAGE = 'submit_triage';

function answerSchema(rubric: Rubric) {
  return z.object({
    id: z.string().describe('The candidate, such as C1.'),
    why: z.string().trim().min(1).describe('What you checked and what settles it, in one or two sentences.'),
    truth: anyCase(TRUTHS),
    duplicate_of: z.string().nullable().default(null),
    fix: z.string().nullable().default(null).describe('Whole lines to put in place of exactly the cited lines.'),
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
export function readTriage(input: unknown, candidates: number, rubric: Rubric): Reading<Map<number, TriageAnswer>> {
  const decisions = new Map<number, TriageAnswer>();
  const envelope = envelopeSchema.safeParse(input);
  if (!envelope.success) return { value: decisions, problems: [describeIssue(envelope.error)] };

  const schema = answerSchema(rubric);
  const entries = envelope.data.decisions.map((entry) => schema.safeParse(withConfidence(entry)));
  const problems = entries.flatMap(({ error }, index) =>
    error ? [`decisions[${index}]: ${describeIssue(error)}`] : [],
  );
  const sound = entries.flatMap(({ data }) => data ?? []);

  for (let index = 0; index < candidates; index++) {
    const own = sound.filter(({ id }) => indexOfCandidate(id, candidates) === index);
    const [decision] = own;
    if (!decision || own.length > 1) {
      problems.push(`${candidateId(index)} needs exactly one valid decision`);
      continue;
    }
    const original = decision.duplicate_of ? indexOfCandidate(decision.duplicate_of, candidates) : null;
    if (original === undefined) problems.push(`"duplicate_of" of ${candidateId(index)} names no candidate`);
    else decisions.set(index, { ...decision, original: original === index ? null : original });
  }
  return { value: decisions, problems };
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
