import type { Finding, Listed } from '../domain/finding.js';
import { gatesMet, levelOf } from '../domain/gate.js';
import { NO_CODE_DETECTOR, OUTSIDE_PATHS, type FileEntry, type ReviewRecord } from '../domain/record.js';
import { SEVERITIES } from '../domain/rubric.js';
import { counted, grouped } from '../domain/text.js';
import { cost, few, MAX_CHARS, oneLine, shortPath } from './figures.js';
import {
  abstentions,
  filesWithStatus,
  finishedChecks,
  unansweredRules,
  unfinishedChecks,
  type Remark,
} from './remarks.js';
import { toShow, dismissalOf, evidenceOf, login, worstFirst, type ShownCandidate } from './shown-candidate.js';

/** What every report says, in the same words and order. Its text is bounded but not escaped. */
export interface Outline {
  /** The verdict, and what a reader must not miss about it. */
  headline: string;
  /** What the change does and where its risk lies, in the model's words. */
  summary: string | null;
  counts: string[];
  /** Why the rubric was not evaluated. */
  caveat: string | null;
  /** Who asked for the review, and who accepted the commit. */
  decisions: string[];
  /** That the settings let this verdict through. */
  leniency: string | null;
  /** Why the review is incomplete. */
  gaps: Remark[];
  /** Abstentions of high rules, which keep the change from being approved. */
  doubts: Remark[];
  lesserDoubts: Remark[];
  findings: ShownCandidate[];
  /** Notes that are likely enough to be in plain view. */
  possible: ShownCandidate[];
  fixed: ShownCandidate[];
  unconfirmed: ShownCandidate[];
  notes: ShownCandidate[];
  dismissed: ShownCandidate[];
  /** The checks that ran to their end. The others are gaps. */
  checks: Remark[];
  unreviewed: Remark[];
  skipped: Remark[];
  warnings: string[];
  answerer: string;
  /** Trusted, like the headline and the counts. */
  run: string[];
}

export const NOT_REVIEWED = 'not reviewed';

export const TITLES = {
  gaps: 'This review is incomplete, so it cannot approve the change.',
  doubts: 'These serious questions are still open, so the change cannot be approved.',
  unconfirmed: 'These could be neither confirmed nor ruled out.',
  possible: 'Worth a look. These are less certain, and do not affect the verdict.',
  checks: 'Checks',
};

const SKIP_REASONS_SHOWN = 3;

const AGENTS = new Map([
  ['agent', 'answered by an agent'],
  ['agent-command', 'answered by an agent command'],
]);

export function outline(record: ReviewRecord): Outline {
  const shown = <T extends Listed>(candidates: readonly T[], groundsOf: (candidate: T) => string) =>
    candidates.map((candidate) => toShow(record, candidate, groundsOf(candidate))).sort(worstFirst);
  const dated = hasHistory(record);
  const age = ({ history }: Finding) => (!dated ? '' : history === 'open' ? 'Still open. ' : 'New. ');
  const unreviewed = filesWithStatus(record, 'unreviewed');

  return {
    headline: headlineOf(record),
    summary: record.summary && oneLine(record.summary, MAX_CHARS.reason),
    counts: countsOf(record),
    caveat: caveatOf(record),
    decisions: decisionsOf(record),
    leniency: leniencyOf(record),
    gaps: [...unreviewed, ...unfinishedChecks(record), ...unansweredRules(record)].map(bounded),
    doubts: abstentions(record, ['high']).map(bounded),
    lesserDoubts: abstentions(record, ['medium', 'low']).map(bounded),
    findings: shown(record.findings, (finding) => age(finding) + evidenceOf(finding)),
    fixed: shown(record.fixed, ({ why }) => why),
    unconfirmed: shown(record.unresolved, ({ why }) => why),
    possible: shown(
      record.notes.filter((note) => note.shown),
      ({ why }) => why,
    ),
    notes: shown(
      record.notes.filter((note) => !note.shown),
      ({ why }) => why,
    ),
    dismissed: shown(record.dismissed, dismissalOf),
    checks: finishedChecks(record).map(bounded),
    unreviewed: unreviewed.map(bounded),
    skipped: filesWithStatus(record, 'skipped').map(bounded),
    warnings: record.warnings.map((warning) => oneLine(warning, MAX_CHARS.remark)),
    answerer: answererOf(record),
    run: runOf(record),
  };
}

function hasHistory({ findings, fixed }: ReviewRecord): boolean {
  return fixed.length > 0 || findings.some(({ history }) => history !== 'new');
}

export function headlineOf({ verdict, complete, offline, files }: ReviewRecord): string {
  if (verdict === 'SKIPPED') return `${verdict} (${NOT_REVIEWED})`;
  const isPart = files.some(({ reason }) => reason === OUTSIDE_PATHS);
  const qualifiers = [!complete && 'incomplete', offline && 'detectors only', isPart && 'part of the change'].filter(
    Boolean,
  );
  return qualifiers.length > 0 ? `${verdict} (${qualifiers.join(', ')})` : verdict;
}

function countsOf(record: ReviewRecord): string[] {
  const { findings, fixed, files, offline, verdict } = record;
  const having = (status: FileEntry['status']) => files.filter((file) => file.status === status).length;
  const bySeverity = SEVERITIES.flatMap((severity) =>
    ifAny(findings.filter((finding) => finding.severity === severity).length, severity),
  );
  const total = counted(findings.length, 'finding') + (bySeverity.length > 1 ? ` (${bySeverity.join(', ')})` : '');
  const open = findings.filter(({ history }) => history === 'open').length;
  const uncovered = files.filter(({ reason }) => reason === NO_CODE_DETECTOR).length;
  const read = having('reviewed') - uncovered;
  const byAge = [
    ...ifAny(findings.length - open, 'new'),
    ...ifAny(open, 'still open'),
    ...ifAny(fixed.length, 'fixed'),
  ];
  return [
    // Where nothing was judged, "0 findings" would read as a pass.
    ...(verdict === 'SKIPPED' ? [] : [total]),
    ...ifAny(record.notes.filter((note) => note.shown).length, 'worth a look'),
    ...(hasHistory(record) ? [byAge.join(', ')] : []),
    ...(uncovered > 0 && read === 0 ? [] : [`${counted(read, 'file')} ${offline ? 'scanned' : 'reviewed'}`]),
    ...(uncovered > 0 ? [`${counted(uncovered, 'file')} in a language not covered by the code detectors`] : []),
    ...ifAny(having('skipped'), 'skipped'),
    ...ifAny(having('unreviewed'), 'unreviewed'),
  ];
}

function ifAny(count: number, label: string): string[] {
  return count > 0 ? [`${grouped(count)} ${label}`] : [];
}

function caveatOf({ verdict, mode, offline, files, dismissed }: ReviewRecord): string | null {
  const detectorsOnly =
    'No model read this change, so the rubric was not evaluated. Only the detectors of known patterns ran.';
  if (verdict !== 'SKIPPED') return offline ? detectorsOnly : null;
  if (mode === 'off') return 'The mode is off, so the rubric was not evaluated.';
  if (files.length === 0) return 'The change is empty.';
  if (files.every(({ status }) => status === 'skipped')) {
    const reasons = new Set(files.map(({ reason }) => oneLine(reason ?? '', MAX_CHARS.path)));
    return `Every changed file is skipped: ${few([...reasons], SKIP_REASONS_SHOWN)}.`;
  }
  const yielded = dismissed.length > 0 ? 'All that they found was dismissed' : 'They found nothing';
  return `${detectorsOnly} ${yielded}, which is not an approval.`;
}

function bounded({ subject, text, paths }: Remark): Remark {
  return {
    subject: oneLine(subject, MAX_CHARS.remark),
    text: oneLine(text, MAX_CHARS.remark),
    paths: paths.map((path) => shortPath(path, MAX_CHARS.path)),
  };
}

/** What people decided about this commit by a command. */
function decisionsOf({ gate: { requested_by, accepted } }: ReviewRecord): string[] {
  return [
    requested_by !== null && `${login(requested_by)} asked for this review.`,
    accepted !== null && `Accepted by ${login(accepted.who)}, for this commit only: ${accepted.why}`,
  ].flatMap((line) => (line ? [oneLine(line, MAX_CHARS.remark)] : []));
}

/** Says so when the settings, with no help from an acceptance, pass a change that was not approved. */
function leniencyOf(record: ReviewRecord): string | null {
  const { verdict, complete, findings } = record;
  if (verdict !== 'REQUEST_CHANGES' && verdict !== 'BLOCK') return null;
  const gates = gatesMet(record);
  if (gates.some(({ stops }) => stops)) return null;

  const settings = [...new Set(gates.map(({ failOn }) => failOn ?? 'never'))].map(
    (failOn) => `\`fail-on: ${failOn}\`${failOn === 'auto' ? ` (here \`${levelOf(failOn, record)}\`)` : ''}`,
  );
  const passed = [
    findings.length > 0 && (findings.length === 1 ? 'this finding' : 'these findings'),
    !complete && 'an incomplete review',
  ].filter(Boolean);
  return `The setting ${settings.join(' or ')} lets ${passed.join(' and ') || 'this verdict'} through.`;
}

function answererOf({ provider, model, offline }: ReviewRecord): string {
  if (offline || provider === null) return 'no model was called';
  return AGENTS.get(provider) ?? oneLine(model ?? provider, MAX_CHARS.name);
}

/** Who checked the findings, what was not paid for again, the calls and the cost. */
function runOf({ provider, offline, units, usage }: ReviewRecord): string[] {
  if (offline || provider === null) return [];
  const asked = units.filter(({ mode }) => mode !== null);
  const separate = asked.filter(({ mode }) => mode === 'separate').length;
  const reused = asked.filter((unit) => unit.reused).length;
  const share = (count: number) => (count < asked.length ? 'partly ' : '');
  return [
    ...(separate > 0 ? [`${share(separate)}checked by a second, independent reader`] : []),
    ...(reused > 0 ? [`${share(reused)}carried over from an earlier review`] : []),
    counted(usage.calls, 'call'),
    `cost ${cost(AGENTS.has(provider) && usage.calls > 0 ? null : usage.dollars)}`,
  ];
}
