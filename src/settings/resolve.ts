import { InputError } from '../domain/errors.js';
import { guardrailsSchema } from '../domain/guardrails.js';
import { modelCatalogSchema } from '../domain/model-catalog.js';
import { EFFORTS, FAIL_ON, MODES, type Effort } from '../domain/options.js';
import { packagePath } from '../install/package-root.js';
import { readJsonFile } from './config-file.js';
import { readRubric } from './rubric-file.js';
import type { Choice, SettingName, Settings } from './settings.js';
import { parseCount, parseOneOf } from './values.js';

const DEFAULT_MAX_TOKENS = 32_000;
const DEFAULT_EFFORT = 'high';

/** Later choices win, and an empty one is no choice. */
export function resolveSettings(choices: readonly Choice[]): Settings {
  const chosen = <T>(name: SettingName, parse: (value: string, origin: string) => T): T | undefined => {
    const choice = choices.findLast((candidate) => candidate.name === name && candidate.value.trim() !== '');
    return choice && parse(choice.value, choice.origin);
  };
  const oneOf = <T extends string>(name: SettingName, valid: readonly T[]) =>
    chosen(name, (value, origin) => parseOneOf(valid, value, origin));

  const catalog = readJsonFile(packagePath('config', 'models.json'), modelCatalogSchema);
  const mode = oneOf('mode', MODES) ?? 'self';
  return {
    provider: 'anthropic',
    maxCost: chosen('max-cost', Number) ?? 5,
    maxPrCost: 25,
    maxRunTokens: 2_000_000,
    policy: { scopeOf: () => ({ ignored: null, mode, rulesOff: [], allowed: [], instructions: [] }), guidance: [] },
    checks: [],
    provenance: [],
    model: chosen('model', (value) => value.trim()) ?? catalog.default,
    maxTokens: chosen('max-tokens', parseCount) ?? DEFAULT_MAX_TOKENS,
    mode,
    ...efforts(oneOf('draft-effort', EFFORTS), oneOf('review-effort', EFFORTS)),
    failOn: oneOf('fail-on', FAIL_ON),
    rubric: chosen('config', readRubric) ?? readRubric(packagePath('config')),
    guardrails: readJsonFile(packagePath('config', 'guardrails.json'), guardrailsSchema),
    catalog,
  };
}

/** The review is never weaker than the draft. Unless both are chosen they stay equal where they can: a change of effort loses the cached diff. */
function efforts(
  draft: Effort | undefined,
  review: Effort | undefined,
): Pick<Settings, 'draftEffort' | 'reviewEffort'> {
  const weaker = (a: Effort, b: Effort) => EFFORTS.indexOf(a) < EFFORTS.indexOf(b);
  const draftEffort = draft ?? (review && weaker(review, DEFAULT_EFFORT) ? review : DEFAULT_EFFORT);
  const reviewEffort = review ?? draftEffort;
  if (weaker(reviewEffort, draftEffort)) {
    throw new InputError(
      `review-effort (${reviewEffort}) is below draft-effort (${draftEffort}). Raise it, or leave it out.`,
    );
  }
  return { draftEffort, reviewEffort };
}
