import { CHECK_UNIT, type Dismissed } from '../domain/finding.js';
import type { Scope } from '../domain/policy.js';
import { DATA_INTEGRITY_RULE, SECURITY_RULE, type Rubric } from '../domain/rubric.js';
import { clip } from '../domain/text.js';
import { backedBy, sameLine, type Assessment, type Candidate, type Decided } from './candidate.js';
import { LONGEST_PROSE } from './mask.js';

/** What holds for every candidate of a run. */
export interface Terms {
  rubric: Rubric;
  scopeOf(path: string): Scope;
  /** What maintainers have dismissed, by fingerprint. */
  dismissals: ReadonlyMap<string, { who: string; why: string }>;
  /** No model is asked, so whatever a detector or a tool raises is a finding. */
  offline: boolean;
  hasRepository: boolean;
}

/**
 * What became of a candidate, given all that is known of it so far. One that nothing has settled is unresolved, so a
 * step that fails or is left out cannot make a review milder.
 */
export function decide(candidate: Candidate, terms: Terms): Decided {
  const decided = onItsMerits(candidate, terms);
  const { duplicateOf: original, fingerprint = '' } = candidate;
  if (original) return dismissed(decided, 'triage', `It has the same root cause as ${original.file}:${original.line}.`);

  const dismissal = decided.kind === 'finding' && terms.dismissals.get(fingerprint);
  return dismissal ? dismissed(decided, 'maintainer', dismissal.why, dismissal.who) : decided;
}

/** Whether it is still for triage to judge. */
export function isOpen(candidate: Candidate, terms: Terms): boolean {
  return decide(candidate, terms).kind === 'unresolved';
}

/** Whether the review holds it to be a finding, even if a maintainer has dismissed it. */
export function isUpheld(decided: Decided): boolean {
  return decided.kind === 'finding' || (decided.kind === 'dismissed' && decided.by === 'maintainer');
}

/**
 * Whether code can tell that a new candidate is a known one again: on its line, in its words or of its very kind. A
 * dismissal was of the line as it stood, so after an edit its kind is not enough.
 */
export function isSameDefect(candidate: Candidate, known: Candidate, { dismissals }: Terms): boolean {
  const { location, code, tool, reason, backed_by } = candidate;
  if (!sameLine(location, known.location) || known.earlier?.gone !== undefined) return false;
  const sameWords = clip(reason, LONGEST_PROSE) === clip(known.reason, LONGEST_PROSE);
  if (known.earlier?.edited && dismissals.has(known.fingerprint ?? '')) return sameWords && backed_by[0] === 'model';
  return code === null ? sameWords && tool === known.tool : code === known.code;
}

function onItsMerits(candidate: Candidate, terms: Terms): Decided {
  const { earlier, refuted, triage, placement } = candidate;
  if (earlier?.gone !== undefined) return { ...candidate, kind: 'fixed', why: earlier.gone };
  const exempt = exemption(candidate, terms);
  if (exempt) return exempt;

  if (earlier) {
    // Second thoughts end no finding. But what is untrue of a line that has changed has been cured.
    const cured = triage?.truth === 'fixed' || (triage?.truth === 'refuted' && earlier.edited);
    return cured
      ? { ...candidate, kind: 'fixed', why: triage.why }
      : { ...candidate, kind: 'finding', fix: earlier.fix };
  }
  if (refuted !== undefined) return dismissed(candidate, 'detector', refuted);
  if (candidate.conclusive === true || terms.offline) return { ...candidate, kind: 'finding', fix: null };
  if (!triage || placement === 'none') return unresolved(candidate);

  const weighed = weigh(candidate, triage, terms);
  return exemption(weighed, terms) ?? weighed;
}

function exemption(candidate: Candidate, terms: Terms): Decided | null {
  const { rule_id, unit, code, location, backed_by, earlier } = candidate;
  // A failed check is only cited in the settings file, and is no defect of that file.
  const scope = unit === CHECK_UNIT ? undefined : terms.scopeOf(location.file);
  if (earlier && (scope?.ignored || scope?.mode === 'off'))
    return dismissed(candidate, 'settings', 'This path is not reviewed.');
  if (!terms.rubric.some(({ id }) => id === rule_id) || scope?.rulesOff.includes(rule_id))
    return dismissed(candidate, 'settings', `${rule_id} is off for this path.`);
  const allowed = code !== null && backed_by[0] === 'detector' && scope?.allowed.includes(code);
  return allowed ? dismissed(candidate, 'settings', `This path is exempt from ${code}.`) : null;
}

function weigh(candidate: Candidate, triage: Assessment, { rubric, hasRepository }: Terms): Decided {
  const { truth, why, fix } = triage;
  const { certainty = 'certain', lookFor = null, backed_by } = candidate;
  const finding = (rule_id: string): Decided => ({ ...backedBy(candidate, 'triage'), rule_id, kind: 'finding', fix });
  const note = (why: string): Decided => ({ ...candidate, rule_id: triage.rule_id, kind: 'note', why });

  if (truth === 'refuted' || truth === 'fixed') return dismissed(candidate, 'triage', why);
  const guarded = truth === 'confirmed' && guardedRule(candidate, triage, rubric);
  if (guarded) return finding(guarded);
  if (truth === 'pre_existing' || (truth === 'confirmed' && !triage.fix_at_once)) return note(why);
  if (lookFor !== null && !backed_by.includes('look-up')) {
    // With a tree the look-up failed or a limit stopped it, and neither may make a candidate milder.
    if (hasRepository) return unresolved(candidate);
    if (truth === 'confirmed') return note('It depends on code outside the change, which could not be looked up.');
  }
  if (truth === 'unproven') return note(why);

  // With a tree, a finder that is not certain failed to check. Without one, it could not have.
  const sure = certainty === 'certain' || (certainty === 'likely' && !hasRepository) || backed_by.includes('detector');
  return sure ? finding(triage.rule_id) : note(`The first reading only thought it ${certainty}. ${why}`);
}

/** A confirmed exploit or loss of data is a finding under its own rule, whatever else triage says of it. */
function guardedRule({ rule_id, code, backed_by }: Candidate, { harm }: Assessment, rubric: Rubric): string | null {
  const seenTwice = backed_by.includes('model') && backed_by.includes('detector');
  const exploit = harm === 'exploit' || (seenTwice && code?.endsWith('-injection') === true);
  if (!exploit && harm !== 'data_loss') return null;
  if (rule_id === SECURITY_RULE || rule_id === DATA_INTEGRITY_RULE) return rule_id;
  const home = exploit ? SECURITY_RULE : DATA_INTEGRITY_RULE;
  return rubric.some(({ id }) => id === home) ? home : rule_id;
}

function unresolved(candidate: Candidate): Decided {
  return { ...candidate, kind: 'unresolved', why: candidate.undecided ?? 'It was not triaged.' };
}

function dismissed(candidate: Candidate, by: Dismissed['by'], why: string, who: string | null = null): Decided {
  return { ...candidate, kind: 'dismissed', by, why, who };
}
