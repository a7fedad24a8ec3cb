import type { Backing, Candidate, Dismissed, Finding, Location } from '../domain/finding.js';
import type { FileEntry, ReviewRecord } from '../domain/record.js';
import { SEVERITIES, type Severity } from '../domain/rubric.js';
import { clip, collapseSpace, compareText, counted } from '../domain/text.js';
import { cost, few, number, shortPath } from './figures.js';
import { abstentions, filesWithStatus, unansweredRules, type Remark } from './remarks.js';

/** A candidate of any standing, ready to show. */
export interface Claim {
  /** The rule's id and category. */
  rule: string;
  severity: Severity;
  location: Location;
  reason: string;
  quote: string;
  /** What backs it, or why it is no finding. */
  standing: string;
}

/** What every report says, in the same words and order. Its text is bounded but not escaped. */
export interface Outline {
  /** The verdict, and what a reader must not miss about it. */
  headline: string;
  counts: string[];
  /** Why the rubric was not evaluated. */
  caveat: string | null;
  /** With `unanswered`, why the review is incomplete. */
  unreviewed: Remark[];
  unanswered: Remark[];
  /** Abstentions of high rules, which keep the change from being approved. */
  doubts: Remark[];
  lesserDoubts: Remark[];
  findings: Claim[];
  unconfirmed: Claim[];
  notes: Claim[];
  dismissed: Claim[];
  skipped: Remark[];
  warnings: string[];
  answerer: string;
  /** The mode, the calls and the cost. Trusted, like the headline, the counts and the caveat. */
  run: string[];
}

export const TITLES = {
  gaps: 'This review is incomplete, so it cannot approve the change.',
  doubts: 'These high rules could not be judged, so the change cannot be approved.',
  unconfirmed: 'Unconfirmed: triage did not finish for these claims.',
};

export const NOT_REVIEWED = 'not reviewed';

const MAX_CHARS = { name: 60, path: 300, quote: 200, reason: 700, remark: 400 };

const PLACES_SHOWN = 3;

const BACKERS: Record<Backing | Dismissed['by'], string> = {
  check: 'a check',
  settings: 'the settings',
  maintainer: 'a maintainer',
  model: 'the model',
  detector: 'a detector',
  'look-up': 'a look-up',
  triage: 'triage',
};

export function outline(record: ReviewRecord): Outline {
  return {
    headline: headlineOf(record),
    counts: countsOf(record),
    caveat: caveatOf(record),
    unreviewed: filesWithStatus(record, 'unreviewed').map(bounded),
    unanswered: unansweredRules(record).map(bounded),
    doubts: abstentions(record, ['high']).map(bounded),
    lesserDoubts: abstentions(record, ['medium', 'low']).map(bounded),
    findings: claimsOf(record, record.findings, (finding) => backingOf(finding) + elsewhere(finding)),
    unconfirmed: claimsOf(record, record.unresolved, backingOf),
    notes: claimsOf(record, record.notes, ({ why }) => `Only a note: ${why}`),
    dismissed: claimsOf(record, record.dismissed, ({ by, why }) => `Dismissed by ${BACKERS[by]}: ${why}`),
    skipped: filesWithStatus(record, 'skipped').map(bounded),
    warnings: record.warnings.map((warning) => line(warning, MAX_CHARS.remark)),
    answerer: answererOf(record),
    run: runOf(record),
  };
}

export function placeOf({ file, line, end_line }: Location, maxChars = MAX_CHARS.path): string {
  const range = end_line === null || end_line === line ? '' : `-${end_line}`;
  return `${shortPath(file, maxChars)}:${line}${range}`;
}

/** Follows a place, whose line number would otherwise be taken for one in today's file. */
export function removedMark({ side }: Location): string {
  return side === 'old' ? ' (removed)' : '';
}

function headlineOf({ verdict, complete, offline }: ReviewRecord): string {
  if (verdict === 'SKIPPED') return `${verdict} (${NOT_REVIEWED})`;
  const qualifiers = [!complete && 'incomplete', offline && 'detectors only'].filter(Boolean);
  return qualifiers.length > 0 ? `${verdict} (${qualifiers.join(', ')})` : verdict;
}

function countsOf({ findings, files, offline, verdict }: ReviewRecord): string[] {
  const having = (status: FileEntry['status']) => files.filter((file) => file.status === status).length;
  const bySeverity = SEVERITIES.flatMap((severity) => {
    const count = findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? [`${number(count)} ${severity}`] : [];
  });
  return [
    // Where nothing was judged, "0 findings" would read as a pass.
    verdict !== 'SKIPPED' &&
      counted(findings.length, 'finding') + (bySeverity.length > 1 ? ` (${bySeverity.join(', ')})` : ''),
    `${counted(having('reviewed'), 'file')} ${offline ? 'scanned' : 'reviewed'}`,
    having('skipped') > 0 && `${number(having('skipped'))} skipped`,
    having('unreviewed') > 0 && `${number(having('unreviewed'))} unreviewed`,
  ].filter((part) => part !== false);
}

function caveatOf({ verdict, mode, offline, files }: ReviewRecord): string | null {
  if (verdict === 'SKIPPED' && mode === 'off') return 'The mode is off, so the rubric was not evaluated.';
  if (offline) {
    const scope = 'Only the detectors ran: the rubric was not evaluated.';
    return verdict === 'SKIPPED' ? `${scope} They found nothing, which is not an approval.` : scope;
  }
  if (verdict !== 'SKIPPED') return null;
  return files.length === 0 ? 'The change is empty.' : 'Every changed file is skipped by policy.';
}

function claimsOf<T extends Candidate>(
  record: ReviewRecord,
  candidates: readonly T[],
  standingOf: (candidate: T) => string,
): Claim[] {
  const rules = new Map(record.rubric.map((rule) => [rule.id, rule]));
  return candidates
    .map((candidate) => ({
      rule: line(`${candidate.rule_id} ${rules.get(candidate.rule_id)?.category ?? ''}`, MAX_CHARS.name),
      severity: rules.get(candidate.rule_id)?.severity ?? 'low',
      location: candidate.location,
      reason: line(candidate.reason, MAX_CHARS.reason),
      quote: clip(candidate.quote.trim(), MAX_CHARS.quote).replaceAll('\t', ' '),
      standing: line(standingOf(candidate), MAX_CHARS.remark),
    }))
    .sort(worstFirst);
}

function worstFirst(a: Claim, b: Claim): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    compareText(a.location.file, b.location.file) ||
    a.location.line - b.location.line
  );
}

function backingOf({ backed_by, code }: Candidate): string {
  const backers = [...new Set(backed_by)].map((backer) =>
    backer === 'detector' && code ? `${BACKERS.detector} (\`${code}\`)` : BACKERS[backer],
  );
  return backers.length > 0 ? `Backed by ${few(backers, Infinity)}` : '';
}

function elsewhere({ also_at }: Finding): string {
  const place = (location: Location) => `\`${placeOf(location, MAX_CHARS.name)}\``;
  return also_at.length === 0 ? '' : `. Also at ${few(also_at.map(place), PLACES_SHOWN)}`;
}

function answererOf({ provider, model, offline }: ReviewRecord): string {
  if (offline || provider === null) return 'no model was called';
  return provider === 'agent' ? 'answered by an agent' : line(model ?? provider, MAX_CHARS.name);
}

function runOf({ provider, mode, offline, usage }: ReviewRecord): string[] {
  if (offline && mode !== 'off') return [];
  if (provider === null) return [`mode ${mode}`];
  return [`mode ${mode}`, counted(usage.calls, 'call'), `cost ${cost(provider === 'agent' ? null : usage.dollars)}`];
}

function bounded({ subject, text, paths }: Remark): Remark {
  return {
    subject: line(subject, MAX_CHARS.remark),
    text: line(text, MAX_CHARS.remark),
    paths: paths.map((path) => shortPath(path, MAX_CHARS.path)),
  };
}

function line(text: string, maxChars: number): string {
  return clip(collapseSpace(text), maxChars);
}
