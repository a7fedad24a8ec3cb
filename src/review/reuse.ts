import { sha256 } from '../domain/hash.js';
import { repeatLookup } from './ask/look-ups.js';
import { scopeOfUnit, type ReviewContext } from './context.js';
import type { RememberedUnit } from './memory/memory.js';
import { pathsOf, type Unit } from './plan/pack.js';
import { findPrompt } from './prompts/find.js';
import { triagePrompt } from './prompts/triage.js';
import { movedClaim, movedRuling, renumbered } from './renumber.js';
import type { RuleAnswer } from './review-answer.js';
import { activeRules, type UnitReview } from './review-unit.js';

/**
 * A hash of all that a unit's reviewers are told unasked. Line numbers are left out, since a rebase moves them, and so
 * is the mode, since a stricter review serves too.
 */
function unitKey(unit: Unit, context: ReviewContext): string {
  const { respondent, draftEffort, reviewEffort, background, secondTier } = context;
  const { model, system, tools } = respondent;
  const plain = renumbered(unit);
  const suspicions = triagePrompt(
    secondTier.suspicionsIn(unit).map((claim) => ({ claim: movedClaim(claim, unit, plain), lookup: null })),
  );
  const asked = [model.id, system, tools, draftEffort, reviewEffort, findPrompt(plain, background), suspicions];
  return sha256(JSON.stringify(asked)).slice(0, 32);
}

export function rememberedAs(unit: Unit, context: ReviewContext): RememberedUnit | undefined {
  if (context.memory.units.length === 0) return undefined;
  const key = unitKey(unit, context);
  const strictEnough = ({ mode }: RememberedUnit) => mode === 'separate' || scopeOfUnit(unit, context).mode === 'self';
  return context.memory.units.find((earlier) => earlier.key === key && strictEnough(earlier));
}

/** The last run's review of this unit, if its request and everything that it looked up are unchanged. */
export async function recall(unit: Unit, context: ReviewContext): Promise<UnitReview | null> {
  const earlier = rememberedAs(unit, context);
  if (!earlier) return null;
  for (const lookup of earlier.lookups) {
    if (!context.view || (await repeatLookup(context.view, lookup)) !== lookup.sha256) return null;
  }

  const plain = renumbered(unit);
  const answerTo = (id: string): RuleAnswer => {
    const missing = earlier.abstentions.find(({ rule_id }) => rule_id === id)?.missing;
    return missing === undefined ? { kind: 'answered' } : { kind: 'abstained', missing };
  };
  return {
    unit,
    mode: earlier.mode,
    reused: true,
    rules: new Map(activeRules(unit, context).map((id) => [id, answerTo(id)])),
    rulings: earlier.rulings.map((ruling) => movedRuling(ruling, plain, unit)),
    lookups: earlier.lookups.map((lookup) => ({ ...lookup, unit: unit.id })),
    calls: [],
    setback: null,
  };
}

/** Null for a review with any gap, which must be asked again. Earlier findings are remembered on their own. */
export function remember(review: UnitReview, context: ReviewContext): RememberedUnit | null {
  const { unit, mode, rules, rulings, lookups } = review;
  const answers = [...rules];
  if (answers.some(([, { kind }]) => kind === 'error') || rulings.some(({ fate }) => fate === 'unresolved'))
    return null;
  const plain = renumbered(unit);
  return {
    key: unitKey(unit, context),
    files: pathsOf(unit),
    mode,
    abstentions: answers.flatMap(([rule_id, answer]) =>
      answer.kind === 'abstained' ? { rule_id, missing: answer.missing } : [],
    ),
    lookups: lookups.map(({ tool, query, bytes, sha256: hash }) => ({ tool, query, bytes, sha256: hash })),
    rulings: rulings.filter(({ claim }) => !claim.earlier).map((ruling) => movedRuling(ruling, unit, plain)),
  };
}
