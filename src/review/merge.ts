import { sha256 } from '../domain/hash.js';
import { describeIssue } from '../domain/schema-issue.js';
import { compareText } from '../domain/text.js';
import { Conversation, type Reading } from './ask/conversation.js';
import { mergeSchema, SUBMIT_MERGE } from './ask/tools.js';
import type { Ruling } from './claim.js';
import type { ReviewContext } from './context.js';
import type { Memory } from './memory/memory.js';
import type { Pending } from './ports/model.js';
import { mergePrompt } from './prompts/triage.js';
import { inStage, type StagedCall } from './review-unit.js';
import { indexOfCandidate } from './triage-answer.js';
import { mergeGroups } from './weigh.js';

export interface Merged {
  rulings: Ruling[];
  calls: StagedCall[];
  warnings: string[];
  answer: Memory['merge'];
}

/** Joins findings of different units that have one root cause. If it fails, they all stand. */
export async function mergeAcrossUnits(
  rulings: readonly Ruling[],
  context: ReviewContext,
): Promise<Merged | { pending: Pending }> {
  const unmerged: Merged = { rulings: [...rulings], calls: [], warnings: [], answer: null };
  // Sorted, so that the same findings are the same question however their units were ordered.
  const findings = rulings
    .filter(({ fate }) => fate === 'finding')
    .sort(({ claim: { location: a } }, { claim: { location: b } }) => compareText(a.file, b.file) || a.line - b.line);
  const inSeveralUnits = new Set(findings.map(({ claim }) => claim.unit)).size > 1;
  if (!inSeveralUnits || findings.every(({ claim }) => claim.earlier)) return unmerged;

  const claims = findings.map(({ claim }) => claim);
  // Without line numbers, which a rebase moves.
  const asked = claims.map(({ location, quote, reason }) => [location.file, quote, reason]);
  const key = sha256(JSON.stringify(asked)).slice(0, 32);
  const mergedBy = (groups: number[][]): Merged => ({
    ...unmerged,
    rulings: [...mergeGroups(findings, groups, context.rubric), ...rulings.filter(({ fate }) => fate !== 'finding')],
    answer: { key, groups },
  });
  if (context.memory.merge?.key === key) return mergedBy(context.memory.merge.groups);

  const response = await new Conversation(context.respondent).ask({
    text: mergePrompt(claims),
    answerTool: SUBMIT_MERGE,
    effort: context.reviewEffort,
    read: (input) => readGroups(input, findings.length),
  });
  if (response.kind === 'pending') return response;
  const calls = inStage('merge', response.calls);
  if (!response.setback) return { ...mergedBy(response.values.at(-1) ?? []), calls };
  return {
    ...unmerged,
    calls,
    warnings: [`Findings were not merged, so some may repeat. ${response.setback.message}`],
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
