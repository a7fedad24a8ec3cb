import { DETECTOR_UNIT } from '../domain/record.js';
import { describeIssue } from '../domain/schema-issue.js';
import type { Ruling } from './claim.js';
import type { ReviewContext } from './context.js';
import { Conversation, type Reading } from './conversation.js';
import type { Pending } from './model.js';
import { mergePrompt } from './prompts/triage.js';
import { inStage, type StagedCall } from './review-unit.js';
import { mergeSchema, SUBMIT_MERGE } from './tools.js';
import { indexOfCandidate } from './triage-answer.js';
import { mergeGroups } from './weigh.js';

export type Merged = { rulings: Ruling[]; calls: StagedCall[]; warning: string | null } | { pending: Pending };

/** Joins findings of different units that have one root cause. If it fails, they all stand. */
export async function mergeAcrossUnits(rulings: readonly Ruling[], context: ReviewContext): Promise<Merged> {
  const findings = rulings.filter(({ fate, claim }) => fate === 'finding' && claim.unit !== DETECTOR_UNIT);
  if (new Set(findings.map(({ claim }) => claim.unit)).size < 2)
    return { rulings: [...rulings], calls: [], warning: null };

  const response = await new Conversation(context.respondent).ask({
    text: mergePrompt(findings.map(({ claim }) => claim)),
    answerTool: SUBMIT_MERGE,
    effort: context.reviewEffort,
    read: (input) => readGroups(input, findings.length),
  });
  if (response.kind === 'pending') return response;

  const merged = mergeGroups(findings, response.values.at(-1) ?? [], context.rubric);
  const rest = new Set(rulings);
  for (const finding of findings) rest.delete(finding);
  return {
    rulings: [...merged, ...rest],
    calls: inStage('merge', response.calls),
    warning: response.setback && `Findings were not merged, so some may repeat. ${response.setback.message}`,
  };
}

function readGroups(input: unknown, findings: number): Reading<number[][]> {
  const parsed = mergeSchema.safeParse(input);
  if (!parsed.success) return { value: [], problems: [describeIssue(parsed.error)] };
  const groups = parsed.data.groups.map((ids) => ids.flatMap((id) => indexOfCandidate(id, findings) ?? []));
  return new Set(groups.flat()).size === parsed.data.groups.flat().length
    ? { value: groups, problems: [] }
    : { value: [], problems: ['each id must name a finding, and appear at most once'] };
}
