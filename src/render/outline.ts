import type { Listed, Finding } from '../domain/finding.js';
import type { FileEntry, ReviewRecord } from '../domain/record.js';
import { SEVERITIES } from '../domain/rubric.js';
import { counted, grouped } from '../domain/text.js';
import { backingOf, claimOf, dismissalOf, evidenceOf, worstFirst, type Claim } from './claims.js';
import { few, MAX_CHARS, oneLine, shortPath } from './figures.js';
import { answererOf, runOf } from './footer.js';
import { decisionsOf, leniencyOf } from './gate-lines.js';
import { NOT_REVIEWED } from './heading.js';
import {
  abstentions,
  filesWithStatus,
  finishedChecks,
  unansweredRules,
  unfinishedChecks,
  type Remark,
} from './remarks.js';

/** What every report says, in the same words and order. Its text is bounded but not escaped. */
export interface Outline {
  /** The verdict, and what a reader must not miss about it. */
  headline: string;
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
  findings: Claim[];
  fixed: Claim[];
  unconfirmed: Claim[];
  notes: Claim[];
  dismissed: Claim[];
  /** The checks that ran to their end. The others are gaps. */
  checks: Remark[];
  unreviewed: Remark[];
  skipped: Remark[];
  warnings: string[];
  answerer: string;
  /** Trusted, like the headline and the counts. */
  run: string[];
}

export const TITLES = {
  gaps: 'This review is incomplete, so it cannot approve the change.',
  doubts: 'These high rules could not be judged, so the change cannot be approved.',
  unconfirmed: 'Unconfirmed: triage did not finish for these claims.',
  checks: 'Checks',
};

const SKIP_REASONS_SHOWN = 3;

export function outline(record: ReviewRecord): Outline {
  const claims = <T extends Listed>(candidates: readonly T[], standingOf: (candidate: T) => string) =>
    candidates.map((candidate) => claimOf(record, candidate, standingOf(candidate))).sort(worstFirst);
  const dated = hasHistory(record);
  const age = ({ history }: Finding) => (!dated ? '' : history === 'open' ? 'Still open. ' : 'New. ');
  const unreviewed = filesWithStatus(record, 'unreviewed');

  return {
    headline: headlineOf(record),
    counts: countsOf(record),
    caveat: caveatOf(record),
    decisions: decisionsOf(record),
    leniency: leniencyOf(record),
    gaps: [...unreviewed, ...unfinishedChecks(record), ...unansweredRules(record)].map(bounded),
    doubts: abstentions(record, ['high']).map(bounded),
    lesserDoubts: abstentions(record, ['medium', 'low']).map(bounded),
    findings: claims(record.findings, (finding) => age(finding) + evidenceOf(finding)),
    fixed: claims(record.fixed, ({ why }) => why),
    unconfirmed: claims(record.unresolved, backingOf),
    notes: claims(record.notes, ({ why }) => `Only a note: ${why}`),
    dismissed: claims(record.dismissed, dismissalOf),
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

function headlineOf({ verdict, complete, offline }: ReviewRecord): string {
  if (verdict === 'SKIPPED') return `${verdict} (${NOT_REVIEWED})`;
  const qualifiers = [!complete && 'incomplete', offline && 'detectors only'].filter(Boolean);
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
  const byAge = [
    ...ifAny(findings.length - open, 'new'),
    ...ifAny(open, 'still open'),
    ...ifAny(fixed.length, 'fixed'),
  ];
  return [
    // Where nothing was judged, "0 findings" would read as a pass.
    ...(verdict === 'SKIPPED' ? [] : [total]),
    ...(hasHistory(record) ? [byAge.join(', ')] : []),
    `${counted(having('reviewed'), 'file')} ${offline ? 'scanned' : 'reviewed'}`,
    ...ifAny(having('skipped'), 'skipped'),
    ...ifAny(having('unreviewed'), 'unreviewed'),
  ];
}

function ifAny(count: number, label: string): string[] {
  return count > 0 ? [`${grouped(count)} ${label}`] : [];
}

function caveatOf({ verdict, mode, offline, files, dismissed }: ReviewRecord): string | null {
  const detectorsOnly = 'Only the detectors ran: the rubric was not evaluated.';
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
