import { z } from 'zod';
import { DETECTOR_UNIT } from '../../domain/finding.js';
import { describeIssue } from '../../domain/schema-issue.js';
import { compareText } from '../../domain/text.js';
import { inStage, type StagedCall } from '../../domain/usage.js';
import { Budget } from '../ask/budget.js';
import { Conversation, type Reading, type Setback } from '../ask/conversation.js';
import { promptBytes, type Reviewer } from '../ask/reviewer.js';
import { strictTool } from '../ask/tools.js';
import type { Candidate } from '../candidate.js';
import { withCauses, withDuplicates } from '../causes.js';
import { decide, isUpheld, type Terms } from '../decide.js';
import type { Model, Tool } from '../ports/model.js';
import { candidateId, indexOfCandidate } from './answer.js';
import { describeCandidate } from './prompt.js';

const SUBMIT_MERGE = 'submit_merge';

const TASK = `# Your task: merge

These findings come from different parts of one change. Group those that have one root cause, so that the author hears of it once: the same mistake repeated, or one mistake seen from two places. Put first in each group the finding that states the cause best. Findings that are merely alike in kind stay apart, and a finding that stands alone is in no group.`;

const mergeSchema = z.object({
  groups: z.array(z.array(z.string())).describe('Each group lists findings with one root cause, such as ["C1","C4"].'),
});

export function mergeTool(): Tool {
  return strictTool(SUBMIT_MERGE, mergeSchema.describe('Groups findings by root cause. Only when asked to merge.'));
}

interface Merged {
  candidates: Candidate[];
  calls: StagedCall[];
  /** If the model gave no answer, every finding stands. */
  setback: Setback | null;
}

/** Asks which findings of different units have one root cause. Findings that were all there before are not asked about. */
export async function merge(
  candidates: Candidate[],
  reviewer: Reviewer | null,
  budget: Budget,
  terms: Terms,
): Promise<Merged> {
  const linked = withDuplicates(candidates, terms);
  // Sorted, so that the same findings are the same question however their units were ordered.
  const findings = candidates
    .filter(({ unit }, index) => unit !== DETECTOR_UNIT && linked[index] && isUpheld(decide(linked[index], terms)))
    .sort(({ location: a }, { location: b }) => compareText(a.file, b.file) || a.line - b.line);
  const inSeveralUnits = new Set(findings.map(({ unit }) => unit)).size > 1;
  const isNew = (finding: Candidate) => !finding.earlier && decide(finding, terms).kind === 'finding';
  if (!reviewer || !inSeveralUnits || !findings.some(isNew)) return { candidates, calls: [], setback: null };

  const text = mergePrompt(findings);
  const run = (model: Model) =>
    new Conversation({ ...reviewer, model }).ask({
      text,
      answerTool: SUBMIT_MERGE,
      effort: reviewer.reviewEffort,
      read: (input) => readGroups(input, findings.length),
    });
  const responses = await budget.spendOn(reviewer.model, [{ promptBytes: promptBytes(reviewer, text), run }]);
  const { values = [], calls = [], setback = null } = responses[0] ?? {};
  const groups = (setback ? [] : (values.at(-1) ?? [])).map((group) => group.flatMap((index) => findings[index] ?? []));
  return { candidates: withCauses(candidates, groups), calls: inStage('merge', calls), setback };
}

function mergePrompt(findings: readonly Candidate[]): string {
  const listed = findings.map((finding, index) => `## ${candidateId(index)}\n${describeCandidate(finding)}`);
  return [TASK, ...listed, `Call ${SUBMIT_MERGE}.`].join('\n\n');
}

function readGroups(input: unknown, findings: number): Reading<number[][]> {
  const parsed = mergeSchema.safeParse(input);
  if (!parsed.success) return { value: [], problems: [describeIssue(parsed.error)] };
  const groups = parsed.data.groups.map((ids) => ids.flatMap((id) => indexOfCandidate(id, findings) ?? []));
  return new Set(groups.flat()).size === parsed.data.groups.flat().length
    ? { value: groups, problems: [] }
    : { value: [], problems: ['each id must name a finding, and appear at most once'] };
}
