import type { Backing, Candidate, Location } from '../domain/finding.js';
import type { FileEntry, ReviewRecord } from '../domain/record.js';
import { SEVERITIES, type Severity } from '../domain/rubric.js';
import { clip, collapseSpace, compareText, counted } from '../domain/text.js';
import { outcomeKey } from '../domain/verdict.js';
import { cost, few, number } from './figures.js';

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

/** Reads as "subject (paths): text". */
export interface Remark {
  subject: string;
  paths: string[];
  text: string;
}

/** What every report says, in the same words and order. The text is bounded, but it is untrusted and not escaped. */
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
  /** Who answered, how, and at what cost. */
  run: string[];
}

export const TITLES = {
  gaps: 'This review is incomplete, so it cannot approve the change.',
  doubts: 'These high rules could not be judged, so the change cannot be approved.',
  unconfirmed: 'Unconfirmed: triage did not finish for these claims.',
};

export const NOT_REVIEWED = 'not reviewed';

const MAX_CHARS = { name: 60, path: 300, quote: 200, reason: 700, remark: 400 };

const BACKERS: Record<Backing, string> = {
  model: 'the model',
  detector: 'a detector',
  'look-up': 'a look-up',
  triage: 'triage',
};

export function outline(record: ReviewRecord): Outline {
  const claims = <T extends Candidate>(candidates: readonly T[], standingOf: (candidate: T) => string) =>
    claimsOf(record, candidates, standingOf);
  return {
    headline: headlineOf(record),
    counts: countsOf(record),
    caveat: caveatOf(record),
    unreviewed: fileRemarks(record.files, 'unreviewed'),
    unanswered: unansweredRules(record),
    doubts: abstentions(record, ['high']),
    lesserDoubts: abstentions(record, ['medium', 'low']),
    findings: claims(record.findings, backingOf),
    unconfirmed: claims(record.unresolved, backingOf),
    notes: claims(record.notes, ({ why }) => `Only a note: ${why}`),
    dismissed: claims(record.dismissed, ({ by, why }) => `Dismissed by ${BACKERS[by]}: ${why}`),
    skipped: fileRemarks(record.files, 'skipped'),
    warnings: record.warnings.map((warning) => line(warning, MAX_CHARS.remark)),
    run: runOf(record),
  };
}

/** `path:line`. A long path loses its start, because its end says more. */
export function placeOf({ file, line, end_line }: Location, maxChars = MAX_CHARS.path): string {
  const tail = file.slice(-maxChars).replace(/^[^/]*(?=\/)|^[\uDC00-\uDFFF]/, '');
  const range = end_line === null || end_line === line ? '' : `-${end_line}`;
  return `${file.length > maxChars ? `…${tail}` : file}:${line}${range}`;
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
  const rules = rulesOf(record);
  return candidates
    .map((candidate) => ({
      rule: rules.get(candidate.rule_id)?.name ?? line(candidate.rule_id, MAX_CHARS.name),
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

function fileRemarks(files: readonly FileEntry[], status: FileEntry['status']): Remark[] {
  const entries = files.filter((file) => file.status === status);
  return groupBy(entries, (file) => file.reason ?? '').map(([reason, group]) =>
    remark(
      `${counted(group.length, 'file')} ${status}`,
      group.map((file) => file.path),
      reason,
    ),
  );
}

function unansweredRules(record: ReviewRecord): Remark[] {
  const recorded = new Set([...record.rule_results, ...record.rule_errors].map(outcomeKey));
  const silent = record.units
    .flatMap((unit) => unit.rules.map((rule_id) => ({ rule_id, unit: unit.id, message: 'No answer was recorded.' })))
    .filter((outcome) => !recorded.has(outcomeKey(outcome)));

  const pathsOf = unitPaths(record);
  return groupBy([...record.rule_errors, ...silent], (error) => error.message).map(([message, errors]) => {
    const ids = [...new Set(errors.map((error) => error.rule_id))];
    const rules = ids.length > 4 ? counted(ids.length, 'rule') : few(ids, Infinity);
    return remark(`${rules} unanswered`, pathsOf(errors), message);
  });
}

function abstentions(record: ReviewRecord, severities: readonly Severity[]): Remark[] {
  const rules = rulesOf(record);
  const pathsOf = unitPaths(record);
  return record.rule_results
    .filter((result) => result.outcome === 'insufficient_context' && severities.includes(result.severity))
    .map((result) =>
      remark(`${rules.get(result.rule_id)?.name ?? result.rule_id} lacked context`, pathsOf([result]), result.missing),
    );
}

function runOf({ provider, model, mode, offline, usage }: ReviewRecord): string[] {
  if (offline) return ['detectors only', 'no model was called'];
  if (provider === null) return [`mode ${mode}`, 'no model was called'];
  return [
    provider === 'agent' ? 'answered by an agent' : line(model ?? provider, MAX_CHARS.name),
    `mode ${mode}`,
    counted(usage.calls, 'call'),
    `cost ${cost(provider === 'agent' ? null : usage.dollars)}`,
  ];
}

function rulesOf({ rubric }: ReviewRecord): Map<string, { name: string; severity: Severity }> {
  return new Map(
    rubric.map(({ id, category, severity }) => [id, { name: line(`${id} ${category}`, MAX_CHARS.name), severity }]),
  );
}

/** Gives the files of the units that some outcomes belong to. */
function unitPaths({ units }: ReviewRecord): (outcomes: readonly { unit: string }[]) => string[] {
  const files = new Map(units.map((unit) => [unit.id, unit.files]));
  return (outcomes) => {
    const ids = [...new Set(outcomes.map((outcome) => outcome.unit))];
    return [...new Set(ids.flatMap((id) => files.get(id) ?? []))];
  };
}

function remark(subject: string, paths: readonly string[], text: string | null): Remark {
  return {
    subject: line(subject, MAX_CHARS.remark),
    paths: paths.map((path) => clip(path, MAX_CHARS.path)),
    text: line(text ?? '', MAX_CHARS.remark),
  };
}

function line(text: string, maxChars: number): string {
  return clip(collapseSpace(text), maxChars);
}

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return [...groups];
}
