import type { Lookup } from '../domain/record.js';
import type { Call, Stage } from '../domain/usage.js';
import { Conversation, type Setback } from './ask/conversation.js';
import { LookupDesk } from './ask/look-ups.js';
import { SUBMIT_REVIEW } from './ask/tools.js';
import { restates, ruledOut, type Claim, type Ruling } from './claim.js';
import { scopeOfUnit, type ReviewContext, type UnitScope } from './context.js';
import { divide, shows, type Unit } from './plan/pack.js';
import type { Pending } from './ports/model.js';
import { findPrompt } from './prompts/find.js';
import { combineAttempts, readReview, type RuleAnswer } from './review-answer.js';
import { triage } from './triage.js';

export type StagedCall = Call & { stage: Stage };

export interface UnitReview {
  unit: Unit;
  mode: UnitScope['mode'];
  reused: boolean;
  /** One for every rule that is on. */
  rules: Map<string, RuleAnswer>;
  rulings: Ruling[];
  lookups: Lookup[];
  calls: StagedCall[];
  /** Set when the unit got no usable answer at all. */
  setback: Setback | null;
}

export type UnitResult = UnitReview | { pending: Pending };

export function inStage(stage: Stage, calls: readonly Call[]): StagedCall[] {
  return calls.map((call) => ({ ...call, stage }));
}

export function activeRules(unit: Unit, context: ReviewContext): string[] {
  const { rulesOff } = scopeOfUnit(unit, context);
  return context.rubric.map(({ id }) => id).filter((id) => !rulesOff.includes(id));
}

/** Every rule is an error, and what the detectors suspect stays unresolved. */
export function unansweredUnit(unit: Unit, setback: Setback, context: ReviewContext): UnitReview {
  const { message } = setback;
  return {
    unit,
    mode: scopeOfUnit(unit, context).mode,
    reused: false,
    rules: new Map(activeRules(unit, context).map((id) => [id, { kind: 'error', message }])),
    rulings: context.secondTier.suspicionsIn(unit).map((claim) => ({ claim, fate: 'unresolved', why: message })),
    lookups: [],
    calls: [],
    setback,
  };
}

/** Find, ground, screen and triage. Gives several results when the unit was too large and had to be divided. */
export async function reviewUnit(unit: Unit, context: ReviewContext, mayDivide = true): Promise<UnitResult[]> {
  const finder = new Conversation(context.respondent);
  const desk = new LookupDesk(context.view, unit.id, context.limits);
  const found = await finder.ask({
    text: findPrompt(unit, context.background),
    answerTool: SUBMIT_REVIEW,
    effort: context.draftEffort,
    read: (input) => readReview(input, unit, context.rubric),
    lookUp: (call) => desk.serve(call),
  });
  if (found.kind === 'pending') return [found];

  const { setback } = found;
  const answer = combineAttempts(found.values);
  const calls = inStage('find', found.calls);
  if (setback && answer.rules.size === 0) {
    const parts = setback.kind === 'too-large' && mayDivide ? divide(unit) : [];
    if (parts.length > 1) return reviewParts(parts, calls, context);
    return [{ ...unansweredUnit(unit, setback, context), lookups: desk.served, calls }];
  }

  const { mode, rulesOff } = scopeOfUnit(unit, context);
  const { open, settled } = await screen(answer.claims, unit, rulesOff, context);
  const rules = new Map([...answer.rules].filter(([id]) => !rulesOff.includes(id)));
  const review: UnitReview = {
    unit,
    mode,
    reused: false,
    rules,
    rulings: settled,
    lookups: desk.served,
    calls,
    setback: null,
  };
  if (open.length === 0) return [review];

  // A conversation that ended badly is not built upon: a fresh reader takes over.
  const second = await triage(open, unit, mode === 'self' && !setback ? finder : null, context);
  if (second.response.kind === 'pending') return [second.response];
  return [
    {
      ...review,
      rulings: [...second.rulings, ...settled],
      lookups: [...review.lookups, ...second.lookups],
      calls: [...calls, ...inStage('triage', second.response.calls)],
    },
  ];
}

/** Settles what code can, and gathers the rest for triage, with the unit's earlier findings. */
async function screen(claims: readonly Claim[], unit: Unit, rulesOff: readonly string[], context: ReviewContext) {
  const isOff = ({ rule_id }: Claim) => rulesOff.includes(rule_id);
  const { open, refuted } = await context.secondTier.screen(
    claims.filter((claim) => !isOff(claim)),
    unit,
  );

  const earlier = context.standing
    .filter(({ location }) => shows(unit, location))
    .map((claim) => ({ ...claim, unit: unit.id }));
  const fresh = open.filter((claim) => !earlier.some((finding) => restates(claim, finding)));
  // A dismissed finding is shown to triage only so that a new wording of it can be recognised.
  const isDismissed = (claim: Claim) =>
    context.memory.dismissals.some(({ fingerprint }) => fingerprint === claim.earlier?.fingerprint);
  return {
    open: fresh.length === 0 && earlier.every(isDismissed) ? [] : [...fresh, ...earlier],
    settled: [...refuted, ...claims.filter(isOff).map((claim) => ruledOut(claim))],
  };
}

/** One after another, because they share the unit's account. */
async function reviewParts(parts: readonly Unit[], spent: StagedCall[], context: ReviewContext): Promise<UnitResult[]> {
  const results: UnitResult[] = [];
  for (const part of parts) results.push(...(await reviewUnit(part, context, false)));
  return results.map((result, index) =>
    index === 0 && 'unit' in result ? { ...result, calls: [...spent, ...result.calls] } : result,
  );
}
