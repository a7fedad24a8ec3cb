import { CHECK_UNIT, type Dismissed } from '../domain/finding.js';
import type { Strictness } from '../domain/options.js';
import type { Scope } from '../domain/policy.js';
import { DATA_INTEGRITY_RULE, SECURITY_RULE, type Rubric } from '../domain/rubric.js';
import { clip } from '../domain/text.js';
import { backedBy, proposedEdits, sameLine, type Assessment, type Candidate, type Decided } from './candidate.js';
import { LONGEST_PROSE } from './mask.js';

/** What holds for every candidate of a run. */
export interface Terms {
  rubric: Rubric;
  scopeOf(path: string): Scope;
  /** What maintainers have dismissed, by fingerprint. */
  dismissals: ReadonlyMap<string, { who: string; why: string }>;
  /** No model is asked, so whatever a detector or a tool raises is a finding. */
  offline: boolean;
  strictness: Strictness;
}

/** The confidence from which a candidate is a finding, and from which it is at least shown. See docs/quality.md. */
const THRESHOLDS: Record<Strictness, { finding: number; shown: number }> = {
  quiet: { finding: 0.85, shown: 0.7 },
  balanced: { finding: 0.7, shown: 0.55 },
  thorough: { finding: 0.55, shown: 0.3 },
};

/**
 * What became of a candidate, given all that is known of it so far. One that nothing has settled is unresolved, so a
 * step that fails or is left out cannot make a review milder.
 */
export function decide(candidate: Candidate, terms: Terms): Decided {
  const decided = onItsMerits(candidate, terms);
  const { duplicateOf: original, fingerprint = '' } = candidate;
  if (original) return dismissed(decided, 'triage', `It has the same root cause as ${original.file}:${original.line}.`);

  const dismissal = (decided.kind === 'finding' || decided.kind === 'note') && terms.dismissals.get(fingerprint);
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
    // A test covers one case, so its passing does not overrule a reader who still sees the defect.
    if (earlier.testPasses && triage?.truth !== 'confirmed')
      return { ...candidate, kind: 'fixed', why: 'The test that proved it passes now.' };
    // Second thoughts end no finding. But what is untrue of a line that has changed has been cured.
    const cured = !candidate.proof && (triage?.truth === 'fixed' || (triage?.truth === 'refuted' && earlier.edited));
    return cured
      ? { ...candidate, kind: 'fixed', why: triage.why }
      : { ...candidate, kind: 'finding', why: earlier.why, edits: proposedEdits(candidate) };
  }
  if (refuted !== undefined) return dismissed({ ...candidate, confidence: 0 }, 'detector', refuted);
  if (candidate.conclusive) return { ...candidate, kind: 'finding', why: '', edits: [], confidence: 1 };
  if (terms.offline) return { ...candidate, kind: 'finding', why: '', edits: [] };
  if (!triage || placement === 'none') return unresolved(candidate);

  const weighed = weigh({ ...candidate, confidence: triage.confidence }, triage, terms);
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

function weigh(candidate: Candidate, triage: Assessment, { rubric, strictness }: Terms): Decided {
  const { truth, why, edits, confidence } = triage;
  const { lookFor = null, backed_by, undecided } = candidate;
  const from = THRESHOLDS[strictness];
  const shown = confidence >= from.shown;
  const finding = (rule_id: string): Decided => ({
    ...backedBy(candidate, 'triage'),
    rule_id,
    kind: 'finding',
    why,
    edits,
  });
  const note = (why: string): Decided => ({ ...candidate, rule_id: triage.rule_id, kind: 'note', why, shown });

  if (truth === 'refuted' || truth === 'fixed') return dismissed(candidate, 'triage', why);
  const guarded = truth === 'confirmed' && guardedRule(candidate, triage, rubric);
  if (guarded) return finding(guarded);
  if (candidate.proof) return finding(triage.rule_id);

  const stands = truth === 'confirmed' && confidence >= from.finding;
  if (lookFor !== null && !backed_by.includes('look-up') && (stands || truth === 'unproven')) {
    // Neither a limit nor a failure may make a candidate milder. Without a whole tree there was nothing to look in.
    if (undecided !== undefined) return unresolved(candidate);
    if (stands) return note('It depends on code outside the change, which could not be looked up.');
  }
  return stands ? finding(triage.rule_id) : note(why);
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
  return { ...candidate, kind: 'unresolved', why: candidate.undecided ?? 'It got no second reading.' };
}

function dismissed(candidate: Candidate, by: Dismissed['by'], why: string, who: string | null = null): Decided {
  return { ...candidate, kind: 'dismissed', by, why, who };
}
