import { z } from 'zod';
import type { Rubric } from '../domain/rubric.js';
import { describeIssue } from '../domain/schema-issue.js';
import type { Reading } from './ask/conversation.js';
import { decisionSchema } from './ask/tools.js';
import { candidateId } from './prompts/triage.js';

/** Triage's word on one candidate. `original` is the index of the candidate that it duplicates. */
export type TriageDecision = z.infer<ReturnType<typeof decisionSchema>> & { original: number | null };

const envelopeSchema = z.object({ decisions: z.array(z.unknown()) });

/** Validates `submit_triage`, giving the sound decisions by the index of their candidate. */
export function readTriage(input: unknown, candidates: number, rubric: Rubric): Reading<Map<number, TriageDecision>> {
  const decisions = new Map<number, TriageDecision>();
  const envelope = envelopeSchema.safeParse(input);
  if (!envelope.success) return { value: decisions, problems: [describeIssue(envelope.error)] };

  const schema = decisionSchema(rubric);
  const entries = envelope.data.decisions.map((entry) => schema.safeParse(entry));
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

export function indexOfCandidate(id: string, candidates: number): number | undefined {
  const index = Number(/^C(\d+)$/i.exec(id.trim())?.[1]) - 1;
  return index >= 0 && index < candidates ? index : undefined;
}
