import path from 'node:path';
import { InputError } from '../domain/errors.js';
import { guardrailsSchema, type Guardrails, type Limits } from '../domain/guardrails.js';
import { modelCatalogSchema } from '../domain/model-catalog.js';
import { EFFORTS, type Effort } from '../domain/options.js';
import type { Policy } from '../domain/policy.js';
import { packagePath } from '../install/package-root.js';
import { parseChoices, type Chosen, type Found } from './choices.js';
import { readJsonFile } from './config-file.js';
import type { Matcher } from './globs.js';
import { builtIn, Layers } from './layers.js';
import { namedFile, namedRubric } from './named-config.js';
import { fileProvenance } from './provenance.js';
import { readRubric } from './rubric-file.js';
import type { FileValues } from './schema.js';
import { overallMode, teamScopes } from './scopes.js';
import { NO_FILE, type SettingsFile } from './settings-file.js';
import type { Choice, Settings } from './settings.js';
import { teamChecks } from './team-checks.js';
import { teamRubric } from './team-rubric.js';

/** What a repository says about its own review. */
export interface TeamFiles {
  file: SettingsFile;
  isGenerated?: Matcher;
  guidance?: Policy['guidance'];
}

const DEFAULT_EFFORT = 'high';

/** Each setting on its own: the last choice, or else the settings file, or else what is built in. */
export function resolveSettings(
  choices: readonly Choice[],
  { file, isGenerated = () => false, guidance = [] }: TeamFiles = { file: namedFile(choices) ?? NO_FILE },
): Settings {
  const chosen = parseChoices(choices);
  const layers = new Layers(file);
  const find = <Name extends keyof Chosen & keyof FileValues>(name: Name) =>
    chosen[name] ?? layers.filed([name], file.values[name] ?? undefined);
  const catalog = readJsonFile(packagePath('config', 'models.json'), modelCatalogSchema);

  const values = {
    provider: layers.adopt('provider', chosen.provider ?? builtIn('anthropic' as const)),
    model: layers.adopt('model', find('model') ?? builtIn(catalog.default)),
    maxTokens: layers.adopt('max-tokens', find('max-tokens') ?? builtIn(32_000)),
    defaultMode: layers.adopt('mode', find('mode') ?? builtIn('self' as const)),
    ...efforts(layers, find('draft-effort'), find('review-effort')),
    failOn: layers.adopt('fail-on', find('fail-on') ?? builtIn(undefined)),
    maxCost: layers.adopt('max-cost', find('max-cost') ?? builtIn(5)),
    maxPrCost: layers.adopt('max-pr-cost', find('max-pr-cost') ?? builtIn(25)),
    maxRunTokens: layers.adopt('max-run-tokens', find('max-run-tokens') ?? builtIn(2_000_000)),
    maxInline: layers.adopt('max-inline', find('max-inline') ?? builtIn(10)),
    authorOverrides: layers.adopt(
      'author-overrides',
      layers.filed(['author-overrides'], file.values['author-overrides']) ?? builtIn(false),
    ),
    guardrails: guardrailsWith(layers, file.values.limits),
  };

  const named = namedRubric(choices);
  layers.adopt('rubric', named ? { ...named, value: path.basename(named.value) } : builtIn('review_rules.json'));
  const rubric = teamRubric(readRubric(named?.value ?? packagePath('config')), file);
  const checks = teamChecks(file, rubric);

  // A chosen `self` only replaces the file's own `mode`, so it cannot weaken a path that is set to `separate`.
  const binding = values.defaultMode !== 'self' && chosen.mode !== undefined;
  const inForce = { mode: values.defaultMode, binding };
  return {
    ...values,
    mode: overallMode(file, inForce),
    rubric,
    policy: { scopeOf: teamScopes(file, rubric, inForce, isGenerated), guidance },
    checks,
    catalog,
    provenance: [...layers.provenance, ...fileProvenance(file, checks, !binding)],
  };
}

/**
 * The review is never weaker than the draft. Unless both are chosen they stay equal where they can: a change of effort
 * loses the cached diff.
 */
function efforts(
  layers: Layers,
  givenDraft: Found<Effort> | undefined,
  givenReview: Found<Effort> | undefined,
): Pick<Settings, 'draftEffort' | 'reviewEffort'> {
  const weaker = (a: Effort, b: Effort) => EFFORTS.indexOf(a) < EFFORTS.indexOf(b);
  const lowersDraft = givenReview && weaker(givenReview.value, DEFAULT_EFFORT);
  const draft = givenDraft ?? (lowersDraft ? givenReview : builtIn<Effort>(DEFAULT_EFFORT));
  const review = givenReview ?? draft;
  if (weaker(review.value, draft.value)) {
    throw new InputError(
      `review-effort (${review.value}) is below draft-effort (${draft.value}). Raise it in ${review.origin}, or lower the draft's in ${draft.origin}.`,
    );
  }
  return { draftEffort: layers.adopt('draft-effort', draft), reviewEffort: layers.adopt('review-effort', review) };
}

function guardrailsWith(layers: Layers, filed: FileValues['limits'] = {}): Guardrails {
  const guardrails = readJsonFile(packagePath('config', 'guardrails.json'), guardrailsSchema);
  const limit = (name: keyof typeof filed, key: keyof Limits) => {
    const found = layers.filed(['limits', name], filed[name]) ?? builtIn(guardrails.limits[key]);
    return { [key]: layers.adopt(`limits.${name}`, found) };
  };
  const limits = {
    ...guardrails.limits,
    ...limit('diff-bytes', 'diff_bytes'),
    ...limit('files', 'files'),
    ...limit('line-chars', 'line_chars'),
    ...limit('unit-tokens', 'unit_tokens'),
    ...limit('description-chars', 'description_chars'),
    ...limit('parallel-calls', 'parallel_calls'),
    ...limit('lookup-calls', 'lookup_calls'),
    ...limit('lookup-bytes', 'lookup_bytes'),
    ...limit('call-seconds', 'call_seconds'),
  };
  return { ...guardrails, limits };
}
