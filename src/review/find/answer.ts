import { z } from 'zod';
import { DEFECT_CODES } from '../../domain/defect-code.js';
import { OUTCOMES, type Outcome } from '../../domain/record.js';
import type { Rubric } from '../../domain/rubric.js';
import { describeIssue } from '../../domain/schema-issue.js';
import type { Reading } from '../ask/conversation.js';
import { anyCase, ruleIdSchema, strictTool } from '../ask/tools.js';
import { CERTAINTIES, sameLine, type Candidate } from '../candidate.js';
import type { Tool } from '../ports/model.js';
import type { RuleAnswer, Unit, UnitReview } from '../unit.js';
import { ground } from './ground.js';

export const SUBMIT_REVIEW = 'submit_review';

// Each item ends in a short field: a model may close an array early after an item that ends in long text.
function findingSchema(rubric: Rubric) {
  return z.object({
    file: z.string().describe('The label of the file, such as F1.'),
    side: anyCase(['new', 'old']).describe('"old" for a line marked "-", otherwise "new".'),
    line: z.int().describe('The number printed on that line.'),
    end_line: z.int().nullable().default(null).describe('The last line, if the defect spans several.'),
    quote: z.string().describe('The text of that one line, without its marker and number.'),
    reason: z
      .string()
      .trim()
      .min(1)
      .describe('The trigger, the consequence and the remedy, in at most three sentences.'),
    rule_id: ruleIdSchema(rubric),
    code: anyCase([...DEFECT_CODES, 'other']).catch('other'),
    look_for: z
      .string()
      .nullable()
      .default(null)
      .describe('Null if the lines shown prove the claim. Otherwise the name to search the repository for.'),
    certainty: anyCase(CERTAINTIES),
  });
}

function abstentionSchema(rubric: Rubric) {
  return z.object({ what: z.string().trim().min(1), rule_id: ruleIdSchema(rubric) });
}

export function findTool(rubric: Rubric): Tool {
  const review = z.object({
    findings: z.array(findingSchema(rubric)),
    rules: z.object(Object.fromEntries(rubric.map((rule) => [rule.id, z.enum(OUTCOMES)]))),
    missing: z.array(abstentionSchema(rubric)).describe('For each insufficient_context, what you lack.'),
  });
  return strictTool(SUBMIT_REVIEW, review.describe('Submits the review of the change.'));
}

type ReviewAnswer = Pick<UnitReview, 'rules' | 'candidates'>;

const envelopeSchema = z.object({
  rules: z.record(z.string(), z.unknown()),
  findings: z.array(z.unknown()),
  missing: z.array(z.unknown()).catch([]),
});

const outcomeSchema = z.union([z.string(), z.object({ outcome: z.string() }).transform(({ outcome }) => outcome)]);
const ruleOfSchema = z.object({ rule_id: z.string() });

/** Validates and grounds `submit_review`. A fault spoils only the rule that it touches. */
export function readReview(input: unknown, unit: Unit, rubric: Rubric): Reading<ReviewAnswer> {
  const envelope = envelopeSchema.safeParse(input);
  if (!envelope.success)
    return { value: { rules: new Map(), candidates: [] }, problems: [describeIssue(envelope.error)] };

  const { candidates, faults } = readCandidates(envelope.data.findings, unit, rubric);
  const outcomes = new Map(Object.entries(envelope.data.rules).map(([id, value]) => [id.trim().toLowerCase(), value]));
  const abstention = abstentionSchema(rubric);
  const abstentions = envelope.data.missing.flatMap((entry) => abstention.safeParse(entry).data ?? []);

  const answerTo = (id: string): RuleAnswer => {
    const error = (message: string): RuleAnswer => ({ kind: 'error', message });
    // A finding that names no known rule could belong to any of them.
    const fault = faults.find(({ ruleId }) => ruleId === id || ruleId === undefined);
    if (fault) return error(fault.problem);

    switch (readOutcome(outcomes.get(id.toLowerCase()))) {
      case undefined:
        return error(`rules.${id} must be one of ${OUTCOMES.join(', ')}`);
      case 'pass':
        return { kind: 'answered' };
      case 'fail':
        return candidates.some((candidate) => candidate.rule_id === id)
          ? { kind: 'answered' }
          : error(`${id} fails without a finding`);
      case 'insufficient_context': {
        const missing = abstentions.find((entry) => entry.rule_id === id)?.what;
        return missing ? { kind: 'abstained', missing } : error(`${id} abstains without an entry in "missing"`);
      }
    }
  };

  const rules = new Map(rubric.map(({ id }) => [id, answerTo(id)]));
  const errors = [...rules.values()].flatMap((answer) => (answer.kind === 'error' ? [answer.message] : []));
  return { value: { rules, candidates }, problems: [...new Set([...faults.map(({ problem }) => problem), ...errors])] };
}

/** A later attempt corrects an earlier one, but cannot lose what was already sound in it. */
export function combineAttempts(attempts: readonly ReviewAnswer[]): ReviewAnswer {
  const rules = new Map<string, RuleAnswer>();
  let candidates: Candidate[] = [];
  for (const attempt of attempts) {
    for (const [id, answer] of attempt.rules) {
      if (answer.kind !== 'error' || (rules.get(id)?.kind ?? 'error') === 'error') rules.set(id, answer);
    }
    const restated = (old: Candidate) =>
      attempt.candidates.some(
        (candidate) => candidate.rule_id === old.rule_id && sameLine(candidate.location, old.location),
      );
    candidates = [...attempt.candidates, ...candidates.filter((old) => !restated(old))];
  }
  return { rules, candidates };
}

function readOutcome(value: unknown): Outcome | undefined {
  const text = outcomeSchema.safeParse(value).data?.trim().toLowerCase();
  if (text === undefined) return undefined;
  // A pass may carry a remark, as in "pass: no queries here".
  return /^pass\s*[:,.(–—-]/.test(text) ? 'pass' : OUTCOMES.find((outcome) => outcome === text.replace(/[ -]/, '_'));
}

function readCandidates(findings: readonly unknown[], unit: Unit, rubric: Rubric) {
  const schema = findingSchema(rubric);
  const candidates: Candidate[] = [];
  const faults: { ruleId: string | undefined; problem: string }[] = [];

  for (const [index, finding] of findings.entries()) {
    const parsed = schema.safeParse(finding);
    const grounding = parsed.success ? ground(parsed.data, unit) : { problem: describeIssue(parsed.error) };
    if ('problem' in grounding) {
      const named = ruleOfSchema.safeParse(finding).data?.rule_id;
      faults.push({
        ruleId: schema.shape.rule_id.safeParse(named).data,
        problem: `findings[${index}]: ${grounding.problem}`,
      });
    } else if (parsed.success) {
      const { rule_id, reason, code, certainty, look_for } = parsed.data;
      candidates.push({
        ...grounding,
        rule_id,
        unit: unit.id,
        reason,
        code: code === 'other' ? null : code,
        tool: null,
        backed_by: ['model'],
        certainty,
        lookFor: look_for,
      });
    }
  }
  return { candidates, faults };
}
