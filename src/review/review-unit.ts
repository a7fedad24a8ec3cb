import type { Lookup } from '../domain/record.js';
import type { Call, Stage } from '../domain/usage.js';
import type { Ruling } from './claim.js';
import type { ReviewContext } from './context.js';
import { Conversation } from './conversation.js';
import { LookupDesk } from './lookup-desk.js';
import type { Failure, Pending } from './model.js';
import { divide, type Unit } from './plan.js';
import { findPrompt } from './prompts/find.js';
import { combineAttempts, readReview, type RuleAnswer } from './review-answer.js';
import { SUBMIT_REVIEW } from './tools.js';
import { triage } from './triage.js';

export type StagedCall = Call & { stage: Stage };

export interface UnitReview {
  unit: Unit;
  /** One for every rule of the rubric. */
  rules: Map<string, RuleAnswer>;
  rulings: Ruling[];
  lookups: Lookup[];
  calls: StagedCall[];
  /** Set when the provider failed before the unit had any answer. */
  failure: Failure | null;
}

export type UnitResult = UnitReview | { pending: Pending };

export function inStage(stage: Stage, calls: readonly Call[]): StagedCall[] {
  return calls.map((call) => ({ ...call, stage }));
}

/** Find, ground, screen and triage. Gives several results when the unit was too large and had to be divided. */
export async function reviewUnit(unit: Unit, context: ReviewContext, mayDivide = true): Promise<UnitResult[]> {
  const { rubric } = context;
  const finder = new Conversation(context.respondent);
  const desk = new LookupDesk(context.view, unit.id, context.limits);
  const found = await finder.ask({
    text: findPrompt(unit, context.background),
    answerTool: SUBMIT_REVIEW,
    effort: context.draftEffort,
    read: (input) => readReview(input, unit, rubric),
    lookUp: (call) => desk.serve(call),
  });
  if (found.kind === 'pending') return [found];

  const { setback } = found;
  const answer = combineAttempts(found.values);
  const silent = answer.rules.size === 0;
  const calls = inStage('find', found.calls);
  if (silent && setback?.kind === 'too-large' && mayDivide) {
    const parts = divide(unit);
    if (parts.length > 1) return reviewParts(parts, calls, context);
  }

  const unanswered: RuleAnswer = { kind: 'error', message: setback?.message ?? '' };
  const { open, refuted } = await context.secondTier.screen(answer.claims, unit);
  const review: UnitReview = {
    unit,
    rules: new Map(rubric.map(({ id }) => [id, answer.rules.get(id) ?? unanswered])),
    rulings: refuted,
    lookups: desk.served,
    calls,
    failure: silent && setback?.kind === 'failure' ? setback.failure : null,
  };
  if (open.length === 0) return [review];
  if (silent)
    return [{ ...review, rulings: open.map((claim) => ({ claim, fate: 'unresolved', why: unanswered.message })) }];

  // A conversation that ended badly is not built upon: a fresh reader takes over.
  const second = await triage(open, unit, context.mode === 'self' && !setback ? finder : null, context);
  if (second.response.kind === 'pending') return [second.response];
  return [
    {
      ...review,
      rulings: [...second.rulings, ...refuted],
      lookups: [...review.lookups, ...second.lookups],
      calls: [...calls, ...inStage('triage', second.response.calls)],
    },
  ];
}

async function reviewParts(parts: readonly Unit[], spent: StagedCall[], context: ReviewContext): Promise<UnitResult[]> {
  const results = (await Promise.all(parts.map((part) => reviewUnit(part, context, false)))).flat();
  return results.map((result, index) =>
    index === 0 && 'unit' in result ? { ...result, calls: [...spent, ...result.calls] } : result,
  );
}
