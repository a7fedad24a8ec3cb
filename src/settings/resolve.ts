import path from 'node:path';
import { InputError } from '../domain/errors.js';
import { guardrailsSchema, type Guardrails } from '../domain/guardrails.js';
import { modelCatalogSchema } from '../domain/model-catalog.js';
import { EFFORTS, type Effort } from '../domain/options.js';
import type { Policy } from '../domain/policy.js';
import type { SettingEntry } from '../domain/record.js';
import { clip, collapseSpace } from '../domain/text.js';
import { packagePath } from '../install/package-root.js';
import { readJsonFile } from './config-file.js';
import { placeOf, type SettingsFile } from './file/settings-file.js';
import type { KeyPath } from './file/yaml.js';
import { pathPattern } from './globs.js';
import type { Marks } from './policy/attributes.js';
import { teamChecks } from './policy/checks.js';
import { readRubric, teamRules } from './policy/rubric.js';
import { overallMode, pathEntries, teamScopes } from './policy/scopes.js';
import { BUILT_IN, type Choice, type Settings } from './settings.js';
import { fieldOf, limitKeyOf, SETTINGS, type SettingFields, type SettingName } from './table.js';
import { lastChoice, parseChoices, type FoundValues } from './values.js';

/** What a repository says about its own review. */
export interface TeamFiles {
  /** The settings file, after those that it extends. */
  files: readonly SettingsFile[];
  marksOf?: (path: string) => Marks;
  guidance?: Policy['guidance'];
}

export const YAML_NAME = /\.ya?ml$/i;
const LONGEST_VALUE = 200;

/** The shape of `config/guardrails.json`, which holds what no setting changes. */
const fixedSchema = guardrailsSchema.extend({
  limits: guardrailsSchema.shape.limits.pick({ source_file_bytes: true }),
});

/** Each setting on its own: the last choice, or else the last file that sets it, or else what is built in. */
export function resolveSettings(
  choices: readonly Choice[],
  { files, marksOf = () => ({}), guidance = [] }: TeamFiles = { files: [] },
): Settings {
  const chosen = parseChoices(choices);
  const found = withEfforts({ ...builtInValues(), ...filedValues(files), ...chosen });
  const fields = fieldsOf(found);

  const named = namedRubric(choices);
  const rules = teamRules(readRubric(named?.value ?? packagePath('config')), files);
  const { rubric } = rules;
  const checks = teamChecks(files, rubric);
  const instructions = files.flatMap(({ name, values }) =>
    values.instructions ? { path: name, text: values.instructions } : [],
  );

  // A chosen `self` only replaces the file's own `mode`, so it cannot weaken a path that is set to `separate`.
  const binding = fields.mode !== 'self' && chosen.mode !== undefined;
  const inForce = { mode: fields.mode, binding, gateIsChosen: chosen['fail-on'] !== undefined };
  return {
    ...fields,
    mode: overallMode(files, inForce),
    defaultMode: fields.mode,
    reviewEffort: fields.reviewEffort ?? fields.draftEffort,
    rubric,
    policy: { scopeOf: teamScopes(files, rules, inForce, fields, marksOf), guidance: [...instructions, ...guidance] },
    checks: checks.map(({ check }) => check),
    // The first entry that matches counts, so a later file's come first.
    prove: files
      .toReversed()
      .flatMap(({ values }) => values.prove ?? [])
      .map((entry) => ({ covers: pathPattern(entry.files), run: entry.run })),
    guardrails: guardrailsOf(found),
    catalog: readJsonFile(packagePath('config', 'models.json'), modelCatalogSchema),
    provenance: [
      ...valueEntries(found),
      { name: 'rubric', value: path.basename(named?.value ?? 'review_rules.json'), origin: named?.origin ?? BUILT_IN },
      ...files.flatMap((file) => fileEntries(file, inForce)),
      ...checks.map(({ check: { name, run, ruleId, timeoutSeconds, format }, origin }) => {
        const details = [ruleId, `${timeoutSeconds} s`, format].filter(Boolean).join(', ');
        return entryOf(`checks.${name}`, `${run} (${details})`, origin);
      }),
    ],
  };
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

/** Lists of patterns add up. Their last match decides, so there too the later file wins. */
function filedValues(files: readonly SettingsFile[]): FoundValues {
  const entries = SETTINGS.flatMap(({ name, type }) => {
    const setters = files.filter((file) => valueIn(file, name) !== undefined);
    const last = setters.at(-1);
    if (!last) return [];
    const value = type.kind === 'patterns' ? setters.flatMap((file) => valueIn(file, name)) : valueIn(last, name);
    return [[name, { value, origin: placeOf(last, name.split('.')) }] as const];
  });
  return Object.fromEntries(entries);
}

function valueIn({ values }: SettingsFile, name: SettingName): unknown {
  const limit = limitKeyOf(name);
  const keys: Record<string, unknown> | undefined = limit ? values.limits : values;
  return keys?.[limit ?? name];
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

/** What adds up over the files, each with its line. What a choice has overruled is left out. */
function fileEntries(file: SettingsFile, overruled: { binding: boolean; gateIsChosen: boolean }): SettingEntry[] {
  const { instructions, rules = {}, allow = {}, prove = [] } = file.values;
  const entry = (at: KeyPath, value: string | false | undefined, name = at.join('.')) =>
    value ? [entryOf(name, value, placeOf(file, at))] : [];
  const list = (at: KeyPath, patterns: unknown) =>
    Array.isArray(patterns) ? patterns.flatMap((one, index) => entry([...at, index], String(one), at.join('.'))) : [];

  return [
    // Never cut, since it ends in the commit that was read.
    ...(file.extended ? [{ name: 'extends', value: file.extended.fullName, origin: file.extended.by }] : []),
    ...SETTINGS.flatMap(({ name }) => list([name], valueIn(file, name))),
    ...entry(['instructions'], instructions),
    ...Object.entries(rules).flatMap(([name, rule]) =>
      entry(['rules', name], typeof rule === 'string' ? rule : `${rule.severity}: ${rule.question}`),
    ),
    ...pathEntries([file]).flatMap(({ at, scope }) => [
      ...entry([...at, 'mode'], !overruled.binding && scope.mode),
      ...entry([...at, 'fail-on'], !overruled.gateIsChosen && scope['fail-on']),
      ...Object.entries(scope.rules ?? {}).flatMap(([name, state]) => entry([...at, 'rules', name], state)),
      ...entry([...at, 'instructions'], scope.instructions),
    ]),
    ...Object.entries(allow).flatMap(([code, patterns]) => list(['allow', code], patterns)),
    ...prove.flatMap(({ files, run }, index) => entry(['prove', index], run, `prove.${files}`)),
  ];
}
