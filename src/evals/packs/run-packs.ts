import { InputError } from '../../domain/errors.js';
import type { Limits } from '../../domain/guardrails.js';
import { evalsConfig } from '../evals-config.js';
import { runCases, type CaseRun, type Reviewer } from '../run-cases.js';
import { loadPack, type Fixture } from './fixture.js';

/** The cases of one pack, or of every pack. */
export function loadFixtures(pack: string | undefined, limits: Limits): Fixture[] {
  const { packs } = evalsConfig();
  if (pack !== undefined && !packs.includes(pack)) {
    throw new InputError(`There is no pack "${pack}". Choose one of: ${packs.join(', ')}.`);
  }
  return (pack === undefined ? packs : [pack]).flatMap((name) => loadPack(name, limits));
}

/** A case makes one call at a time, so that its turns have the same order when recorded and when replayed. */
export function runFixtures(fixtures: readonly Fixture[], reviewer: Reviewer): Promise<CaseRun<Fixture>[]> {
  const { guardrails } = reviewer.settings;
  const limits = { ...guardrails.limits, parallel_calls: 1 };
  return runCases(fixtures, { ...reviewer, settings: { ...reviewer.settings, guardrails: { ...guardrails, limits } } });
}
