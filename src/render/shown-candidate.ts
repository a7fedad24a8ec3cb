import {
  CHECK_UNIT,
  type Backing,
  type Dismissed,
  type Finding,
  type Listed,
  type Location,
} from '../domain/finding.js';
import { linesOfFix } from '../domain/fix.js';
import type { ReviewRecord } from '../domain/record.js';
import { SEVERITIES, type Severity } from '../domain/rubric.js';
import { clip, compareText, counted } from '../domain/text.js';
import { few, MAX_CHARS, oneLine, shortPath } from './figures.js';

/** A candidate, whatever became of it, ready to show. Its text is bounded but not escaped. */
export interface ShownCandidate {
  fingerprint: string;
  ruleId: string;
  /** The rule's id and category. */
  rule: string;
  severity: Severity;
  location: Location;
  placement: Listed['placement'];
  /** It is about a check as a whole, and is cited where the base commit's settings declare that. */
  citesSettings: boolean;
  reason: string;
  quote: string;
  /** What backs it, or why it is no finding. */
  grounds: string;
  /** The lines proposed in place of the cited ones. */
  fix: string[] | null;
}

const PLACES_SHOWN = 3;
const FIX_LINES_SHOWN = 30;

const ACTORS: Record<Backing | Dismissed['by'], string> = {
  check: 'a check',
  settings: 'the settings',
  maintainer: 'a maintainer',
  model: 'the model',
  detector: 'a detector',
  'look-up': 'a look-up',
  triage: 'triage',
  test: 'a failing test',
};

export function toShow(
  { rubric }: ReviewRecord,
  candidate: Listed & Partial<Pick<Finding, 'fix'>>,
  grounds: string,
): ShownCandidate {
  const { fingerprint, rule_id, location, unit, reason, quote, fix = null } = candidate;
  const rule = rubric.find(({ id }) => id === rule_id);
  return {
    fingerprint,
    ruleId: rule_id,
    rule: oneLine(`${rule_id} ${rule?.category ?? ''}`, MAX_CHARS.name),
    severity: rule?.severity ?? 'low',
    location,
    placement: candidate.placement,
    citesSettings: unit === CHECK_UNIT,
    reason: oneLine(reason, MAX_CHARS.reason),
    quote: clip(quote.trim(), MAX_CHARS.quote).replaceAll('\t', ' '),
    grounds: oneLine(grounds, MAX_CHARS.remark),
    fix: fix === null ? null : excerpt(linesOfFix(fix)),
  };
}

export function worstFirst(a: ShownCandidate, b: ShownCandidate): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    compareText(a.location.file, b.location.file) ||
    a.location.line - b.location.line
  );
}

export function placeOf({ file, line, end_line }: Location, maxChars = MAX_CHARS.path): string {
  const range = end_line === null || end_line === line ? '' : `-${end_line}`;
  return `${shortPath(file, maxChars)}:${line}${range}`;
}

/** Follows a place that would otherwise be taken for a faulty line of today's file. */
export function placeMark({ location, placement, citesSettings }: ShownCandidate): string {
  if (placement !== 'diff') return placement === 'file' ? ' (outside the diff)' : ' (not found there)';
  if (citesSettings) return ' (declares the check)';
  return location.side === 'old' ? ' (removed)' : '';
}

export function backingOf({ backed_by, code, tool }: Listed): string {
  const names: Partial<Record<Backing, string | null>> = { detector: code, check: tool };
  const backers = [...new Set(backed_by)].map((backer) => {
    const name = names[backer];
    return name ? `${ACTORS[backer]} (\`${clip(name, MAX_CHARS.name)}\`)` : ACTORS[backer];
  });
  return backers.length > 0 ? `Backed by ${few(backers, Infinity)}` : '';
}

/** What backs a finding, and where else it shows. */
export function evidenceOf(finding: Finding): string {
  const places = finding.also_at.map((location) => `\`${placeOf(location, MAX_CHARS.name)}\``);
  return [backingOf(finding), places.length > 0 && `Also at ${few(places, PLACES_SHOWN)}`].filter(Boolean).join('. ');
}

export function dismissalOf({ by, who, why }: Pick<Dismissed, 'by' | 'who' | 'why'>): string {
  return `Dismissed by ${who === null ? ACTORS[by] : login(who)}: ${why}`;
}

/** As code, so that naming someone on every push does not notify them. */
export function login(who: string): string {
  return `\`${clip(who, MAX_CHARS.name)}\``;
}

/** Introduces the lines of a fix. */
export function fixTitle(lines: readonly string[]): string {
  return lines.length === 0 ? 'Possible fix: remove the cited code.' : 'Possible fix:';
}

function excerpt(lines: readonly string[]): string[] {
  const shown = lines.slice(0, FIX_LINES_SHOWN).map((line) => clip(line.replaceAll('\t', '    '), MAX_CHARS.quote));
  return lines.length > shown.length ? [...shown, `… ${counted(lines.length - shown.length, 'more line')}`] : shown;
}
