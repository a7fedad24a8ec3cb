import path from 'node:path';
import type { Check } from '../domain/check.js';
import { InputError } from '../domain/errors.js';
import { guardrailsSchema, type Guardrails } from '../domain/guardrails.js';
import { modelCatalogSchema } from '../domain/model-catalog.js';
import { EFFORTS, type Effort } from '../domain/options.js';
import type { Policy } from '../domain/policy.js';
import type { SettingEntry } from '../domain/record.js';
import { clip, collapseSpace } from '../domain/text.js';
import { packagePath } from '../install/package-root.js';
import { readJsonFile, readTextFile } from './config-file.js';
import { NO_FILE, parseSettingsFile, placeOf, type SettingsFile } from './file/settings-file.js';
import type { KeyPath } from './file/yaml.js';
import { pathPattern } from './globs.js';
import type { Marks } from './policy/attributes.js';
import { teamChecks } from './policy/checks.js';
import { readRubric, teamRubric } from './policy/rubric.js';
import { overallMode, teamScopes } from './policy/scopes.js';
import { BUILT_IN, type Choice, type Settings } from './settings.js';
import { fieldOf, limitKeyOf, SETTINGS, type SettingFields } from './table.js';
import { lastChoice, parseChoices, type FoundValues } from './values.js';

/** What a repository says about its own review. */
export interface TeamFiles {
  file: SettingsFile;
  marksOf?: (path: string) => Marks;
  guidance?: Policy['guidance'];
}

const YAML_NAME = /\.ya?ml$/i;
const LONGEST_VALUE = 200;

/** The shape of `config/guardrails.json`, which holds what no setting changes. */
const fixedSchema = guardrailsSchema.extend({
  limits: guardrailsSchema.shape.limits.pick({ source_file_bytes: true }),
});

/** Each setting on its own: the last choice, or else the settings file, or else what is built in. */
export function resolveSettings(
  choices: readonly Choice[],
  { file, marksOf = () => ({}), guidance = [] }: TeamFiles = { file: namedFile(choices) ?? NO_FILE },
): Settings {
  const chosen = parseChoices(choices);
  const found = withEfforts({ ...builtInValues(), ...filedValues(file), ...chosen });
  const fields = fieldsOf(found);

  const named = namedRubric(choices);
  const rubric = teamRubric(readRubric(named?.value ?? packagePath('config')), file);
  const checks = teamChecks(file, rubric);

  // A chosen `self` only replaces the file's own `mode`, so it cannot weaken a path that is set to `separate`.
  const inForce = { mode: fields.mode, binding: fields.mode !== 'self' && chosen.mode !== undefined };
  return {
    ...fields,
    mode: overallMode(file, inForce),
    defaultMode: fields.mode,
    reviewEffort: fields.reviewEffort ?? fields.draftEffort,
    rubric,
    policy: { scopeOf: teamScopes(file, rubric, inForce, fields, marksOf), guidance },
    checks,
    prove: (file.values.prove ?? []).map(({ files, run }) => ({ covers: pathPattern(files), run })),
    guardrails: guardrailsOf(found),
    catalog: readJsonFile(packagePath('config', 'models.json'), modelCatalogSchema),
    provenance: [
      ...valueEntries(found),
      { name: 'rubric', value: path.basename(named?.value ?? 'review_rules.json'), origin: named?.origin ?? BUILT_IN },
      ...listEntries(found, chosen, file),
      ...sectionEntries(file, checks, !inForce.binding),
    ],
  };
}

/** The settings file that `config` names. It takes the place of the repository's own. */
export function namedFile(choices: readonly Choice[]): SettingsFile | undefined {
  const choice = lastChoice(choices, 'config');
  if (!choice || !YAML_NAME.test(choice.value)) return undefined;
  return parseSettingsFile(choice.shownAs ?? choice.value, readTextFile(choice.value));
}

/** The choice of `config`, when what it names is a whole rubric. */
function namedRubric(choices: readonly Choice[]): Choice | undefined {
  const choice = lastChoice(choices, 'config');
  return choice && !YAML_NAME.test(choice.value) ? choice : undefined;
}

function builtInValues(): FoundValues {
  const rows = SETTINGS.filter((row) => row.default !== undefined);
  return Object.fromEntries(rows.map((row) => [row.name, { value: row.default, origin: BUILT_IN }]));
}

function filedValues(file: SettingsFile): FoundValues {
  const values: Record<string, unknown> = file.values;
  const entries = SETTINGS.flatMap(({ name }) => {
    const limit = limitKeyOf(name);
    const value = limit ? file.values.limits?.[limit] : values[name];
    return value === undefined ? [] : [[name, { value, origin: placeOf(file, name.split('.')) }] as const];
  });
  return Object.fromEntries(entries);
}

/**
 * The review is never weaker than the draft. Unless both are chosen they stay equal where they can: a change of effort
 * loses the cached diff.
 */
function withEfforts(found: FoundValues): FoundValues {
  const { 'draft-effort': draft, 'review-effort': review = draft } = found;
  const rank = (effort: Effort) => EFFORTS.indexOf(effort);
  if (!draft || !review || rank(review.value) >= rank(draft.value)) return { ...found, 'review-effort': review };
  if (draft.origin === BUILT_IN) return { ...found, 'draft-effort': review };
  throw new InputError(
    `review-effort (${review.value}) is below draft-effort (${draft.value}). Raise it in ${review.origin}, or lower the draft's in ${draft.origin}.`,
  );
}

function fieldsOf(found: FoundValues): SettingFields {
  const rows = SETTINGS.filter(({ name }) => !limitKeyOf(name));
  return Object.fromEntries(rows.map(({ name }) => [fieldOf(name), found[name]?.value])) as SettingFields;
}

function guardrailsOf(found: FoundValues): Guardrails {
  const { limits, ...lists } = readJsonFile(packagePath('config', 'guardrails.json'), fixedSchema);
  const settable = SETTINGS.flatMap(({ name }) => {
    const key = limitKeyOf(name);
    return key ? [[key.replaceAll('-', '_'), found[name]?.value] as const] : [];
  });
  return guardrailsSchema.parse({ limits: { ...limits, ...Object.fromEntries(settable) }, ...lists });
}

function entryOf(name: string, value: string, origin: string): SettingEntry {
  return { name, value: clip(collapseSpace(value), LONGEST_VALUE), origin };
}

function valueEntries(found: FoundValues): SettingEntry[] {
  return SETTINGS.filter(({ type }) => type.kind !== 'patterns').map(({ name }) =>
    entryOf(name, String(found[name]?.value ?? 'not set'), found[name]?.origin ?? BUILT_IN),
  );
}

/** One entry for each pattern, which in the file has a line of its own. */
function listEntries(found: FoundValues, chosen: FoundValues, file: SettingsFile): SettingEntry[] {
  return SETTINGS.flatMap(({ name }) => {
    const patterns = found[name]?.value;
    if (!Array.isArray(patterns)) return [];
    return patterns.map((pattern, index) =>
      entryOf(name, pattern, chosen[name]?.origin ?? placeOf(file, [name, index])),
    );
  });
}

/** What only the settings file can say. The modes of its paths are left out when a choice has overruled them. */
function sectionEntries(file: SettingsFile, checks: readonly Check[], modesApply: boolean): SettingEntry[] {
  const { rules = {}, paths = {}, allow = {}, prove = [] } = file.values;
  const entry = (at: KeyPath, value: string, name = at.join('.')) => entryOf(name, value, placeOf(file, at));

  return [
    ...Object.entries(rules).map(([id, rule]) =>
      entry(['rules', id], typeof rule === 'string' ? rule : `${rule.severity}: ${rule.question}`),
    ),
    ...Object.entries(paths).flatMap(([pattern, { mode, rules: states = {}, instructions }]) => [
      ...(mode && modesApply ? [entry(['paths', pattern, 'mode'], mode)] : []),
      ...Object.entries(states).map(([id, state]) => entry(['paths', pattern, 'rules', id], state)),
      ...(instructions ? [entry(['paths', pattern, 'instructions'], instructions)] : []),
    ]),
    ...Object.entries(allow).flatMap(([code, patterns = []]) =>
      patterns.map((pattern, index) => entry(['allow', code, index], pattern, `allow.${code}`)),
    ),
    ...checks.map(({ name, run, ruleId, timeoutSeconds, format }, index) => {
      const details = [ruleId, `${timeoutSeconds} s`, format].filter(Boolean).join(', ');
      return entry(['checks', index], `${run} (${details})`, `checks.${name}`);
    }),
    ...prove.map(({ files, run }, index) => entry(['prove', index], run, `prove.${files}`)),
  ];
}
