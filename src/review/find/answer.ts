import { z } from 'zod';
import { DEFECT_CODES } from '../../domain/defect-code.js';
import { OUTCOMES, type Outcome } from '../../domain/record.js';
import { CORRECTNESS_RULE, type Rubric } from '../../domain/rubric.js';
import { describeIssue } from '../../domain/schema-issue.js';
import { similarity } from '../../domain/text.js';
import type { Reading } from '../ask/conversation.js';
import { RepositoryView } from '../ask/repository-view.js';
import { anyCase, ruleIdSchema, strictTool } from '../ask/tools.js';
import { sameLine, type Candidate } from '../candidate.js';
import type { Tool } from '../ports/model.js';
import { pathsOf, type RuleAnswer, type Unit, type UnitReview } from '../unit.js';
import { ground, pathCited } from './ground.js';

export const SUBMIT_REVIEW = 'submit_review';

// Each item ends in a short field: a model may close an array early after an item that ends in long text.
function findingSchema(rubric: Rubric) {
  return z.object({
    file: z.string().describe('The label of the file, such as F1, or the path of one that is not shown.'),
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
    look_for: z
      .string()
      .nullable()
      .default(null)
      .describe('Null, unless it rests on code of this repository that is not shown: then the name to search for.'),
    code: anyCase([...DEFECT_CODES, 'other']).catch('other'),
  });
}

function abstentionSchema(rubric: Rubric) {
  return z.object({ what: z.string().trim().min(1), rule_id: ruleIdSchema(rubric) });
}

const SUMMARY =
  'For someone who has not read the change: what it does as a whole, and which part needs the most care. At most three short sentences, with no verdict and no list of defects.';

export function findTool(rubric: Rubric): Tool {
  const review = z.object({
    findings: z.array(findingSchema(rubric)),
    rules: z.object(Object.fromEntries(rubric.map((rule) => [rule.id, z.enum(OUTCOMES)]))),
    missing: z.array(abstentionSchema(rubric)).describe('For each insufficient_context, what you lack.'),
    summary: z.string().describe(SUMMARY),
  });
  return strictTool(SUBMIT_REVIEW, review.describe('Submits the review of the change.'));
}

type ReviewAnswer = Pick<UnitReview, 'rules' | 'candidates' | 'summary'>;

const envelopeSchema = z.object({
  rules: z.record(z.string(), z.unknown()),
  findings: z.array(z.unknown()),
  missing: z.array(z.unknown()).catch([]),
  summary: z.string().trim().catch(''),
});

const outcomeSchema = z.union([z.string(), z.object({ outcome: z.string() }).transform(({ outcome }) => outcome)]);

/** Whatever can be saved of a finding that is out of shape. */
const remainsSchema = z.object({
  rule_id: z.string().catch(''),
  file: z.string().catch(''),
  line: z.int().positive().catch(1),
  quote: z.string().catch(''),
  reason: z.string().trim().min(1).catch('The model gave no reason.'),
});

const UNPLACED =
  'The model reported this without naming a line that holds its quote. Check it yourself, or run the review again.';
const MALFORMED =
  'The model reported this in a form that cannot be checked. Check it yourself, or run the review again.';

/** Reasons that share this much are one candidate, told again. */
const RETOLD = 0.6;

/** Validates and grounds `submit_review`. A fault spoils only the rule or the candidate that it touches. */
export async function readReview(
  input: unknown,
  unit: Unit,
  rubric: Rubric,
  view: RepositoryView | null,
): Promise<Reading<ReviewAnswer>> {
  const envelope = envelopeSchema.safeParse(input);
  if (!envelope.success)
    return { value: { rules: new Map(), candidates: [], summary: '' }, problems: [describeIssue(envelope.error)] };

  const { candidates, faults } = await readCandidates(envelope.data.findings, unit, rubric, view);
  const outcomes = new Map(Object.entries(envelope.data.rules).map(([id, value]) => [id.trim().toLowerCase(), value]));
  const abstention = abstentionSchema(rubric);
  const abstentions = envelope.data.missing.flatMap((entry) => abstention.safeParse(entry).data ?? []);

  const answerTo = (id: string): RuleAnswer => {
    const error = (message: string): RuleAnswer => ({ kind: 'error', message });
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
  const { summary } = envelope.data;
  return { value: { rules, candidates, summary }, problems: [...new Set([...faults, ...errors])] };
}

/** A later attempt corrects an earlier one, but cannot lose what was sound in it, nor drop a candidate. */
export function combineAttempts(attempts: readonly ReviewAnswer[]): ReviewAnswer {
  const rules = new Map<string, RuleAnswer>();
  let candidates: Candidate[] = [];
  for (const attempt of attempts) {
    for (const [id, answer] of attempt.rules) {
      if (answer.kind !== 'error' || (rules.get(id)?.kind ?? 'error') === 'error') rules.set(id, answer);
    }
    const retellings = new Set(attempt.candidates);
    let dropped = candidates;
    for (const retells of RETELLINGS) {
      dropped = dropped.filter((old) => {
        const again = [...retellings].find((candidate) => retells(candidate, old));
        return !again || !retellings.delete(again);
      });
    }
    candidates = [...attempt.candidates, ...dropped];
  }
  return { rules, candidates, summary: attempts.findLast(({ summary }) => summary)?.summary ?? '' };
}

/** The ways in which a later answer tells a candidate again, surest first. */
const RETELLINGS: ((candidate: Candidate, old: Candidate) => boolean)[] = [
  (candidate, old) =>
    isAlike(candidate, old) && sameLine(candidate.location, old.location) && candidate.placement === old.placement,
  (candidate, old) => old.placement === 'none' && isAlike(candidate, old),
  (candidate, old) =>
    old.placement === 'none' &&
    sameLine(candidate.location, old.location) &&
    candidate.quote.trim() === old.quote.trim(),
];

function isAlike(a: Candidate, b: Candidate): boolean {
  return similarity(a.reason, b.reason) >= RETOLD;
}

function readOutcome(value: unknown): Outcome | undefined {
  const text = outcomeSchema.safeParse(value).data?.trim().toLowerCase();
  if (text === undefined) return undefined;
  // A pass may carry a remark, as in "pass: no queries here".
  return /^pass\s*[:,.(–—-]/.test(text) ? 'pass' : OUTCOMES.find((outcome) => outcome === text.replace(/[ -]/, '_'));
}

/** Every finding becomes a candidate. One that cannot be placed is kept as it came, and `faults` says what to correct. */
async function readCandidates(findings: readonly unknown[], unit: Unit, rubric: Rubric, view: RepositoryView | null) {
  const schema = findingSchema(rubric);
  const raised = { unit: unit.id, code: null, tool: null, backed_by: ['model' as const], confidence: null };
  const candidates: Candidate[] = [];
  const faults: string[] = [];

  for (const [index, finding] of findings.entries()) {
    const { data, error } = schema.safeParse(finding);
    const grounding = data ? await ground(data, unit, view) : { problem: describeIssue(error) };
    if ('problem' in grounding) {
      faults.push(`findings[${index}]: ${grounding.problem}`);
      const { rule_id, file, line, quote, reason } =
        remainsSchema.safeParse(finding).data ?? remainsSchema.parse({ reason: finding });
      const on = rubric.map(({ id }) => id).filter((id) => !unit.rulesOff.includes(id));
      candidates.push({
        ...raised,
        rule_id:
          schema.shape.rule_id.safeParse(rule_id).data ?? on.find((id) => id === CORRECTNESS_RULE) ?? on[0] ?? '',
        reason,
        location: {
          file: pathsOf(unit).find((path) => path === pathCited(file, unit)) ?? '(unknown file)',
          line,
          end_line: null,
          side: 'new',
        },
        quote,
        placement: 'none',
        undecided: data ? UNPLACED : MALFORMED,
      });
    } else if (data) {
      const { rule_id, reason, code, look_for: lookFor } = data;
      candidates.push({
        ...raised,
        ...grounding,
        rule_id,
        reason,
        code: code === 'other' ? null : code,
        lookFor,
      });
    }
  }
  return { candidates, faults };
}
