import { z } from 'zod';
import { CHECK_FORMATS } from '../../domain/check.js';
import { DEFECT_CODES } from '../../domain/defect-code.js';
import { FAIL_ON, MODES } from '../../domain/options.js';
import { SEVERITIES } from '../../domain/rubric.js';
import { count, limitKeyOf, oneOf, SETTINGS, type SettingName } from '../table.js';
import { advise, complaint, expecting, glob, listOf, schemaOf, text } from '../values.js';

export const RULE_WORDS = ['off', 'on', ...SEVERITIES] as const;

/** A single word is taken for a slip in one of `RULE_WORDS`. Some scripts have no spaces. */
const sentence = text().regex(/\S\s+\S|[^ -~]/, { abort: true });

const WHOLE_RULE =
  'A whole rule has a category, a question, flag-when and a severity. To change only a severity, write it as in R4: low.';

const ownRule = section({
  category: text(undefined, WHOLE_RULE).describe('A short name for what the rule is about.'),
  question: text().describe('What the reviewer is asked.'),
  checks: listOf(text()).describe('What to look for.').optional(),
  'flag-when': text().describe('When the rule fails: a trigger and a consequence.'),
  severity: schemaOf(oneOf(SEVERITIES)).describe(
    'A high rule that fails gives BLOCK; any other gives REQUEST_CHANGES.',
  ),
});

const scope = section({
  mode: schemaOf(oneOf(MODES)).describe('The mode of these paths.'),
  'fail-on': schemaOf(oneOf(FAIL_ON)).describe('Which findings in these paths fail the run.'),
  rules: mapOf(text(), schemaOf(oneOf(['on', 'off'])), 'tests: off').describe(
    'Turns rules on or off for these paths, by id or category.',
  ),
  instructions: text(4000).describe('Told to the reviewer of these paths.'),
}).partial();

const check = section({
  name: text(60).describe('Shown in the review. No two checks share one.'),
  run: text().describe('A shell command, run in a sandbox on a copy of the changed tree.'),
  timeout: schemaOf(count(1, 3600)).describe('In seconds.').optional(),
  rule: text().describe('The rule that fails with the check. It must be on.').optional(),
  format: schemaOf(oneOf(CHECK_FORMATS))
    .describe('How to read the output. Told from the output if left out.')
    .optional(),
});

const testCommand = section({
  files: glob().describe('The files whose findings this command proves.'),
  run: text()
    .regex(/\$\{?TEST\b/, 'The command must run the new test file, whose path is in "$TEST".')
    .describe('A shell command that runs the test file "$TEST", in a sandbox on a copy of the tree.'),
});

/** The table's rows that the file may set, under the key that `keyOf` gives. */
function keysFromTable(keyOf: (name: SettingName) => string | undefined): Record<string, z.ZodType> {
  const entries = SETTINGS.flatMap(({ name, type, text: description, file }) => {
    const key = keyOf(name);
    return file && key ? [[key, schemaOf(type).describe(description)] as const] : [];
  });
  return Object.fromEntries(entries);
}

const keys = {
  ...keysFromTable((name) => (limitKeyOf(name) ? undefined : name)),
  extends: z
    .union([text(), listOf(text())])
    .describe('Settings to start from: a path in the repository, OWNER/REPO[/PATH][@REF], or a list. Later ones win.'),
  instructions: text(4000).describe('Told to the reviewer of every file.'),
  rules: mapOf(text(), z.union([schemaOf(oneOf(RULE_WORDS)), ownRule, sentence]), 'R15: off').describe(
    'By id or category: off, on or a severity. Under a name of your own: a sentence or a whole rule.',
  ),
  paths: mapOf(
    glob().refine((pattern) => !pattern.startsWith('!'), 'To make an exception, add a later entry without the "!".'),
    scope,
    '"auth/**": { mode: separate }',
  ).describe('Mode, gate, rules and instructions for the paths that a pattern matches. Later entries win.'),
  allow: section(Object.fromEntries(DEFECT_CODES.map((code) => [code, listOf(glob()).optional()]))).describe(
    "By a detector's code: the paths that are exempt from it.",
  ),
  limits: section(keysFromTable(limitKeyOf)).partial().describe('Bounds on size, time and look-ups.'),
  checks: listOf(check).describe('Your own linters and tests, for lazycoder checks to run.'),
  prove: listOf(testCommand).describe('How to run a test that proves a finding. The first entry that matches counts.'),
};

/** Whoever can commit to a repository must not decide where its code and the key are sent. */
function refuseConnection(key: string): string | undefined {
  if (!/provider|endpoint|url|host|proxy|key|secret|password|^(?!max).*token$|^agent/i.test(key)) return undefined;
  return 'Providers, endpoints, keys and agent commands never come from this file. Use a workflow input, a flag or the environment.';
}

/** The shape of `.lazycoder.yml`. */
export const settingsFileSchema = section(keys, refuseConnection).partial();

export type FileValues = z.infer<typeof settingsFileSchema>;

/** For editors. `npm run generate` writes it to `config/settings.schema.json`. */
export function jsonSchema(): object {
  return z.toJSONSchema(settingsFileSchema.meta({ title: 'lazycoder settings' }), { target: 'draft-7' });
}

/** `objection` may say why a key is refused, where it is more than a slip. */
function section<Shape extends z.ZodRawShape>(shape: Shape, objection?: (key: string) => string | undefined) {
  const names = Object.keys(shape);
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code !== 'unrecognized_keys')
        return `${complaint(issue.input)} Write "key: value" lines, with keys from: ${names.join(', ')}.`;
      const [key = ''] = issue.keys;
      return objection?.(key) ?? `There is no such key. ${advise(key, names)}`;
    },
  });
}

function mapOf<Value extends z.ZodType>(key: z.ZodString, value: Value, example: string) {
  return z.record(key, value, expecting(`Write "key: value" lines, such as ${example}.`));
}
