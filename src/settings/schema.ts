import { z } from 'zod';
import { CHECK_FORMATS } from '../domain/check.js';
import { DEFECT_CODES } from '../domain/defect-code.js';
import { EFFORTS, FAIL_ON, MODES } from '../domain/options.js';
import { ruleSchema, SEVERITIES } from '../domain/rubric.js';
import { count, dollars, flag, glob, listOf, mapOf, oneOf, section, text } from './schema-parts.js';

const LARGEST_COUNT = 999_999_999;

const ruleId = ruleSchema.shape.id;

const ownRule = section({
  category: text().describe('A short name for what the rule is about.'),
  question: text().describe('What the reviewer is asked.'),
  checks: listOf(text()).describe('What to look for.').optional(),
  'flag-when': text().describe('When the rule fails: a trigger and a consequence.'),
  severity: oneOf(SEVERITIES).describe('A high rule that fails gives BLOCK; any other gives REQUEST_CHANGES.'),
});

const scope = section({
  mode: oneOf(MODES).describe('The mode of these paths.'),
  rules: mapOf(ruleId, oneOf(['on', 'off']), 'R14: off').describe('Turns rules on or off for these paths, by id.'),
  instructions: text().max(4000, 'Keep it under 4,000 characters.').describe('Told to the reviewer of these paths.'),
}).partial();

const limits = section({
  'diff-bytes': count(1, 100_000_000).describe('A larger diff is refused.'),
  files: count(1, 50_000).describe('A change with more files is refused.'),
  'line-chars': count(1, 100_000).describe('A file with a longer changed line is unreviewed.'),
  'unit-tokens': count(1000, 150_000).describe('How much of the change one unit holds.'),
  'description-chars': count(1, 65_536).describe("How much of a pull request's description the model sees."),
  'parallel-calls': count(1, 32).describe('How many units are reviewed at once.'),
  'lookup-calls': count(1, 64).describe('Look-ups in the repository for each stage of a unit.'),
  'lookup-bytes': count(1, 1_000_000).describe('What those look-ups may return in all.'),
  'call-seconds': count(1, 3600).describe('The time for one turn of the model, with its retries.'),
}).partial();

const check = section({
  name: text().max(60, 'Keep it under 60 characters.').describe('Shown in the review. No two checks share one.'),
  run: text().describe('A shell command, run in a sandbox on a copy of the changed tree.'),
  timeout: count(1, 3600).describe('In seconds.').optional(),
  rule: text().describe('The rule that fails with the check. It must be on.').optional(),
  format: oneOf(CHECK_FORMATS).describe('How to read the output. Told from the output if left out.').optional(),
});

const keys = {
  model: text().describe('The model that reviews.'),
  'max-tokens': count(1, LARGEST_COUNT).describe('The most tokens in one answer, thinking included.'),
  mode: oneOf(MODES).describe('Who triages: the same conversation, a fresh reader, or nobody, with no review.'),
  'draft-effort': oneOf(EFFORTS).describe('Effort for finding defects.'),
  'review-effort': oneOf(EFFORTS).describe('Effort for triage, never below draft-effort.'),
  'fail-on': oneOf(FAIL_ON).describe('Which verdicts fail the check.'),
  'max-cost': dollars().describe('Dollars for one run.'),
  'max-pr-cost': dollars().describe('Dollars for all runs on one pull request.'),
  'max-run-tokens': count(1, LARGEST_COUNT).describe('Tokens for one run of a model with no known price.'),
  'max-inline': count(0, LARGEST_COUNT).describe('The most inline comments that one run posts.'),
  'author-overrides': flag().describe('Lets an author with write permission weaken the review of their own change.'),
  ignore: listOf(glob()).describe('Paths that are not reviewed, written as in .gitignore.'),
  rules: mapOf(ruleId, z.union([oneOf(['off', ...SEVERITIES]), ownRule]), 'R15: off').describe(
    'By id: off, a severity, or a whole rule of your own.',
  ),
  paths: mapOf(
    glob().refine((pattern) => !pattern.startsWith('!'), 'To make an exception, add a later entry without the "!".'),
    scope,
    '"auth/**": { mode: separate }',
  ).describe('Mode, rules and instructions for the paths that a pattern matches. Later entries win.'),
  allow: section(Object.fromEntries(DEFECT_CODES.map((code) => [code, listOf(glob()).optional()]))).describe(
    "By a detector's code: the paths that are exempt from it.",
  ),
  limits: limits.describe('Bounds on size, time and look-ups.'),
  checks: listOf(check).describe('Your own linters and tests, for lazycoder checks to run.'),
};

/** Whoever can commit to a repository must not decide where its code and the key are sent. */
function refuseConnection(key: string): string | undefined {
  if (!/provider|endpoint|url|host|proxy|key|secret|password|^(?!max).*token$|^agent/i.test(key)) return undefined;
  return 'Providers, endpoints, keys and agent commands never come from this file. Use a workflow input, a flag or the environment.';
}

/** The shape of `.lazycoder.yml`. */
export const settingsFileSchema = section(keys, refuseConnection).partial();

export type FileValues = z.infer<typeof settingsFileSchema>;

/** For editors. `scripts/settings-schema.js` writes it to `config/settings.schema.json`. */
export function jsonSchema(): object {
  return z.toJSONSchema(settingsFileSchema.meta({ title: 'lazycoder settings' }), { target: 'draft-7' });
}
