import { z } from 'zod';
import { DETECTOR_UNIT } from '../../domain/finding.js';
import { sha256 } from '../../domain/hash.js';
import { SEVERITIES, severityOf } from '../../domain/rubric.js';
import { describeIssue } from '../../domain/schema-issue.js';
import { compareText } from '../../domain/text.js';
import { inStage, type StagedCall } from '../../domain/usage.js';
import { Conversation, type Reading, type Setback } from '../ask/conversation.js';
import type { Reviewer } from '../ask/reviewer.js';
import { strictTool } from '../ask/tools.js';
import { sameLine, type Candidate } from '../candidate.js';
import { decide, isUpheld, type Terms } from '../decide.js';
import type { Tool } from '../ports/model.js';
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

/** Indexes of findings with one root cause, under the hash of the question that they answer. */
export interface Grouping {
  key: string;
  groups: number[][];
}

export interface Merged {
  candidates: Candidate[];
  calls: StagedCall[];
  /** If the model gave no grouping, every finding stands. */
  setback: Setback | null;
  grouping: Grouping | null;
}

/** Joins findings of different units that have one root cause. `known` is the last run's answer. */
export async function merge(
  candidates: Candidate[],
  reviewer: Reviewer | null,
  terms: Terms,
  known: Grouping | null,
): Promise<Merged> {
  const unmerged: Merged = { candidates, calls: [], setback: null, grouping: null };
  // Sorted, so that the same findings are the same question however their units were ordered.
  const findings = candidates
    .filter((candidate) => candidate.unit !== DETECTOR_UNIT && isUpheld(decide(candidate, terms)))
    .sort(({ location: a }, { location: b }) => compareText(a.file, b.file) || a.line - b.line);
  const inSeveralUnits = new Set(findings.map(({ unit }) => unit)).size > 1;
  if (!reviewer || !inSeveralUnits || findings.every(({ earlier }) => earlier)) return unmerged;

  // Without line numbers, which a rebase moves.
  const asked = findings.map(({ location, quote, reason }) => [location.file, quote, reason]);
  const key = sha256(JSON.stringify(asked)).slice(0, 32);
  const { values, calls, setback } =
    known?.key === key
      ? { values: [known.groups], calls: [], setback: null }
      : await new Conversation(reviewer).ask({
          text: mergePrompt(findings),
          answerTool: SUBMIT_MERGE,
          effort: reviewer.reviewEffort,
          read: (input) => readGroups(input, findings.length),
        });
  if (setback) return { ...unmerged, calls: inStage('merge', calls), setback };

  const groups = values.at(-1) ?? [];
  const members = groups.map((group) => group.flatMap((index) => findings[index] ?? []));
  return {
    candidates: linkDuplicates(candidates, members, terms),
    calls: inStage('merge', calls),
    setback,
    grouping: { key, groups },
  };
}

/**
 * Keeps the weightiest of each group (the first, among equals) and marks the other findings and notes as its
 * duplicates. So merging can never soften a verdict. A finding of an earlier run is never a duplicate.
 */
export function linkDuplicates(
  candidates: readonly Candidate[],
  groups: readonly Candidate[][],
  terms: Terms,
): Candidate[] {
  const rank = (candidate: Candidate) => {
    const decided = decide(candidate, terms);
    if (isUpheld(decided)) return SEVERITIES.indexOf(severityOf(terms.rubric, decided.rule_id));
    return decided.kind === 'note' ? SEVERITIES.length : Infinity;
  };
  const linked = new Map<Candidate, Candidate>();
  for (const group of groups) {
    const [kept, ...others] = group
      .filter((candidate) => rank(candidate) < Infinity)
      .sort((a, b) => rank(a) - rank(b) || Number(!a.earlier) - Number(!b.earlier));
    if (!kept) continue;
    const duplicates = others.filter(({ earlier }) => !earlier);
    const places = [kept, ...duplicates].flatMap(({ location, alsoAt = [] }) => [location, ...alsoAt]);
    const distinct = places.filter((place, index) => places.findIndex((other) => sameLine(place, other)) === index);
    linked.set(kept, { ...kept, alsoAt: distinct.slice(1) });
    for (const duplicate of duplicates) linked.set(duplicate, { ...duplicate, duplicateOf: kept.location });
  }
  return candidates.map((candidate) => linked.get(candidate) ?? candidate);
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
