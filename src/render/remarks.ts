import { ranToItsEnd, type CheckEntry } from '../domain/check.js';
import type { FileEntry, ReviewRecord } from '../domain/record.js';
import type { Severity } from '../domain/rubric.js';
import { clip, counted } from '../domain/text.js';
import { outcomeKey } from '../domain/verdict.js';
import { few, MAX_CHARS } from './figures.js';

/** How a part of the review went. Reads as "subject: text", followed by the files it concerns. */
export interface Remark {
  subject: string;
  text: string;
  paths: string[];
}

const MAX_NAMED_RULES = 4;
const MAX_NAMED_PATHS = 10;

const ENDINGS: Record<CheckEntry['status'], string> = {
  passed: 'passed',
  failed: 'failed',
  failed_on_base: 'fails the same way on the base commit',
  timed_out: 'timed out',
  not_run: 'did not run',
  other_commit: 'ran on another commit',
};

export function remarkText({ subject, paths, text }: Remark): string {
  return `${subject}${text && `: ${text}`}${paths.length > 0 ? ` (${few(paths, MAX_NAMED_PATHS)})` : ''}`;
}

/** One remark for each reason. */
export function filesWithStatus({ files }: ReviewRecord, status: FileEntry['status']): Remark[] {
  const entries = files.filter((file) => file.status === status);
  return groupBy(entries, (file) => file.reason ?? '').map(([text, group]) => ({
    subject: `${counted(group.length, 'file')} ${status}`,
    text,
    paths: group.map((file) => file.path),
  }));
}

/** One remark for each message, so that a failed call is told once and not for each of its rules. */
export function unansweredRules(record: ReviewRecord): Remark[] {
  const recorded = new Set([...record.rule_results, ...record.rule_errors].map(outcomeKey));
  const silent = record.units
    .flatMap((unit) => unit.rules.map((rule_id) => ({ rule_id, unit: unit.id, message: 'No answer was recorded.' })))
    .filter((outcome) => !recorded.has(outcomeKey(outcome)));

  const pathsOf = unitPaths(record);
  return groupBy([...record.rule_errors, ...silent], (error) => error.message).map(([text, errors]) => {
    const ids = [...new Set(errors.map((error) => error.rule_id))];
    const rules = ids.length > MAX_NAMED_RULES ? counted(ids.length, 'rule') : few(ids, MAX_NAMED_RULES);
    return { subject: `${rules} not checked`, text, paths: pathsOf(errors) };
  });
}

export function abstentions(record: ReviewRecord, severities: readonly Severity[]): Remark[] {
  const categories = new Map(record.rubric.map((rule) => [rule.id, rule.category]));
  const pathsOf = unitPaths(record);
  return record.rule_results
    .filter((result) => result.outcome === 'insufficient_context' && severities.includes(result.severity))
    .map((result) => ({
      subject: `${result.rule_id} ${categories.get(result.rule_id) ?? ''} could not be judged`,
      text: result.missing ?? '',
      paths: pathsOf([result]),
    }));
}

/** Failures first, in case the list is cut. */
export function finishedChecks({ checks }: ReviewRecord): Remark[] {
  const passed = ({ status }: CheckEntry) => Number(status === 'passed');
  return checks
    .filter(ranToItsEnd)
    .sort((a, b) => passed(a) - passed(b))
    .map((check) => ({ subject: endingOf(check), text: passed(check) ? '' : check.detail, paths: [] }));
}

export function unfinishedChecks({ checks }: ReviewRecord): Remark[] {
  return checks
    .filter((check) => !ranToItsEnd(check))
    .map((check) => ({ subject: `The check ${endingOf(check)}`, text: check.detail, paths: [] }));
}

function endingOf({ name, status }: CheckEntry): string {
  return `\`${clip(name, MAX_CHARS.name)}\` ${ENDINGS[status]}`;
}

/** Gives the files of the units that some outcomes belong to. */
function unitPaths({ units }: ReviewRecord): (outcomes: readonly { unit: string }[]) => string[] {
  const files = new Map(units.map((unit) => [unit.id, unit.files]));
  return (outcomes) => {
    const ids = [...new Set(outcomes.map((outcome) => outcome.unit))];
    return [...new Set(ids.flatMap((id) => files.get(id) ?? []))];
  };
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
