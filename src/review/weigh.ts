import { DATA_INTEGRITY_RULE, SECURITY_RULE, SEVERITIES, type Rubric } from '../domain/rubric.js';
import { backedBy, dismissAsDuplicate, ruledOut, upheld, withDuplicates, type Claim, type Ruling } from './claim.js';
import type { TriageDecision } from './triage-answer.js';

interface Terms {
  rubric: Rubric;
  rulesOff: readonly string[];
  hasRepository: boolean;
  /** Why a candidate may have no decision. */
  undecided: string;
}

/**
 * Triage states facts about each candidate; this turns them into findings, notes and dismissals. A candidate that
 * it did not decide stays unresolved, for the reason given.
 */
export function weigh(
  claims: readonly Claim[],
  decisions: ReadonlyMap<number, TriageDecision>,
  terms: Terms,
): Ruling[] {
  const { rubric, rulesOff, undecided } = terms;
  const rulings = claims.map((claim, index): Ruling => {
    const decision = decisions.get(index);
    if (claim.earlier) return decision?.truth === 'fixed' ? { claim, fate: 'fixed', why: decision.why } : upheld(claim);
    if (!decision) return { claim, fate: 'unresolved', why: undecided };
    const ruling = rule(claim, decision, terms);
    return rulesOff.includes(ruling.claim.rule_id) ? ruledOut(ruling.claim) : ruling;
  });

  const groups = new Map<number, number[]>();
  for (const index of claims.keys()) {
    const root = rootOf(index, decisions);
    groups.set(root, [...(groups.get(root) ?? [root]), ...(root === index ? [] : [index])]);
  }
  return mergeGroups(rulings, [...groups.values()], rubric);
}

/**
 * Keeps the weightiest ruling of each group of indexes (the first, among equals) and dismisses the other findings and
 * notes as its duplicates. So merging can never soften a verdict. A finding of an earlier run is never dismissed.
 */
export function mergeGroups(rulings: readonly Ruling[], groups: readonly number[][], rubric: Rubric): Ruling[] {
  const rank = ({ fate, claim }: Ruling) => {
    const severity = rubric.find(({ id }) => id === claim.rule_id)?.severity_if_unjustified;
    return fate === 'finding' && severity ? SEVERITIES.indexOf(severity) : SEVERITIES.length;
  };
  const replaced = new Map<Ruling, Ruling>();
  for (const group of groups) {
    const [kept, ...others] = group
      .flatMap((index) => rulings[index] ?? [])
      .filter(({ fate }) => fate === 'finding' || fate === 'note')
      .sort((a, b) => rank(a) - rank(b) || Number(!a.claim.earlier) - Number(!b.claim.earlier));
    if (!kept) continue;
    const duplicates = others.filter(({ claim }) => !claim.earlier);
    for (const duplicate of duplicates) replaced.set(duplicate, dismissAsDuplicate(duplicate.claim, kept.claim));
    if (kept.fate === 'finding') replaced.set(kept, withDuplicates(kept, duplicates));
  }
  return rulings.map((ruling) => replaced.get(ruling) ?? ruling);
}

/** Follows `duplicate_of` to its end. A circle ends at its lowest index. */
function rootOf(start: number, decisions: ReadonlyMap<number, TriageDecision>): number {
  const path = [start];
  for (let index = start; ;) {
    const next = decisions.get(index)?.original ?? null;
    if (next === null) return index;
    if (path.includes(next)) return Math.min(...path.slice(path.indexOf(next)));
    path.push((index = next));
  }
}

function rule(claim: Claim, decision: TriageDecision, { rubric, hasRepository }: Terms): Ruling {
  const { truth, why, fix } = decision;
  if (truth === 'refuted' || truth === 'fixed') return { claim, fate: 'dismissed', by: 'triage', why };

  const finding = (rule_id: string): Ruling => ({
    claim: { ...backedBy(claim, 'triage'), rule_id },
    fate: 'finding',
    fix,
    also_at: [],
  });
  const guarded = truth === 'confirmed' ? guardedRule(claim, decision, rubric) : undefined;
  if (guarded) return finding(guarded);

  const note = (reason: string): Ruling => ({
    claim: { ...claim, rule_id: decision.rule_id },
    fate: 'note',
    why: reason,
  });
  if (truth !== 'confirmed' || !decision.fix_at_once) return note(why);
  if (claim.lookFor !== null && !claim.backed_by.includes('look-up')) {
    return note('It depends on code outside the change, which could not be looked up.');
  }
  // With a tree, a finder that is not certain failed to check. Without one, it could not have.
  const sureEnough = claim.certainty === 'certain' || (claim.certainty === 'likely' && !hasRepository);
  if (!sureEnough && !claim.backed_by.includes('detector')) {
    return note(`The first reading only thought it ${claim.certainty}. ${why}`);
  }
  return finding(decision.rule_id);
}

/** A confirmed exploit or loss of data is a finding under its own rule, whatever else triage says of it. */
function guardedRule(claim: Claim, { harm }: TriageDecision, rubric: Rubric): string | undefined {
  const seenTwice = claim.backed_by.includes('model') && claim.backed_by.includes('detector');
  const exploit = harm === 'exploit' || (seenTwice && claim.code?.endsWith('-injection') === true);
  if (!exploit && harm !== 'data_loss') return undefined;
  if (claim.rule_id === SECURITY_RULE || claim.rule_id === DATA_INTEGRITY_RULE) return claim.rule_id;
  const home = exploit ? SECURITY_RULE : DATA_INTEGRITY_RULE;
  return rubric.some(({ id }) => id === home) ? home : claim.rule_id;
}
