import { z } from 'zod';
import { OUTCOMES, type Outcome } from '../domain/record.js';
import type { Rubric } from '../domain/rubric.js';
import { describeIssue } from '../domain/schema-issue.js';
import type { Reading } from './ask/conversation.js';
import { abstentionSchema, submittedFindingSchema } from './ask/tools.js';
import { sameLine, type Claim } from './claim.js';
import { ground } from './ground.js';
import type { Unit } from './plan/pack.js';

/** The finder's word on one rule, before triage. Whether a rule fails is for the claims to settle. */
export type RuleAnswer =
  { kind: 'answered' } | { kind: 'abstained'; missing: string } | { kind: 'error'; message: string };

export interface ReviewAnswer {
  /** Empty when nothing in the answer could be used. */
  rules: Map<string, RuleAnswer>;
  claims: Claim[];
}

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
  if (!envelope.success) return { value: { rules: new Map(), claims: [] }, problems: [describeIssue(envelope.error)] };

  const { claims, faults } = readClaims(envelope.data.findings, unit, rubric);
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
        return claims.some((claim) => claim.rule_id === id)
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
  return { value: { rules, claims }, problems: [...new Set([...faults.map(({ problem }) => problem), ...errors])] };
}

/** A later attempt corrects an earlier one, but cannot lose what was already sound in it. */
export function combineAttempts(attempts: readonly ReviewAnswer[]): ReviewAnswer {
  const rules = new Map<string, RuleAnswer>();
  let claims: Claim[] = [];
  for (const attempt of attempts) {
    for (const [id, answer] of attempt.rules) {
      if (answer.kind !== 'error' || (rules.get(id)?.kind ?? 'error') === 'error') rules.set(id, answer);
    }
    const restated = (old: Claim) =>
      attempt.claims.some((claim) => claim.rule_id === old.rule_id && sameLine(claim.location, old.location));
    claims = [...attempt.claims, ...claims.filter((old) => !restated(old))];
  }
  return { rules, claims };
}

function readOutcome(value: unknown): Outcome | undefined {
  const text = outcomeSchema.safeParse(value).data?.trim().toLowerCase();
  if (text === undefined) return undefined;
  // A pass may carry a remark, as in "pass: no queries here".
  return /^pass\s*[:,.(–—-]/.test(text) ? 'pass' : OUTCOMES.find((outcome) => outcome === text.replace(/[ -]/, '_'));
}

function readClaims(findings: readonly unknown[], unit: Unit, rubric: Rubric) {
  const schema = submittedFindingSchema(rubric);
  const claims: Claim[] = [];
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
      claims.push({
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
  return { claims, faults };
}
