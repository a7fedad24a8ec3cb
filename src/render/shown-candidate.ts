import { CHECK_UNIT, type Dismissed, type Edit, type Finding, type Listed, type Location } from '../domain/finding.js';
import { editsByFile, editsOf, linesOfFix } from '../domain/fix.js';
import { tellingLines, type Proof } from '../domain/proof.js';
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
  /** How we know, or why it is no finding. */
  grounds: string;
  /** The proposed fix as the lines of a diff. Empty if there is none. */
  diff: string[];
  /** The test that proves it, whole, and the gist of its failure. */
  test: { path: string; lines: string[]; failure: string[] } | null;
}

const PLACES_SHOWN = 3;
const FIX_LINES_SHOWN = 30;
const FAILURE_LINES_SHOWN = 8;

const PROOFS: Record<Proof['kind'], string> = {
  regression: 'A test passes before this change and fails after it.',
  cured: 'A test fails on this code and passes with the proposed fix.',
};

const DISMISSALS: Record<Dismissed['by'], string> = {
  settings: 'Left out by the settings',
  maintainer: 'Dismissed by a maintainer',
  detector: 'Ruled out by parsing the code',
  triage: 'Ruled out on a second reading',
};

export function toShow({ rubric }: ReviewRecord, candidate: Listed | Finding, grounds: string): ShownCandidate {
  const { fingerprint, rule_id, location, unit, reason, quote } = candidate;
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
    grounds: oneLine(grounds, MAX_CHARS.reason),
    diff: 'edits' in candidate ? excerpt(diffOf(editsOf(candidate), location)) : [],
    test: 'proof' in candidate && candidate.proof ? testOf(candidate.proof) : null,
  };
}

function testOf({ path, test, output }: Proof): ShownCandidate['test'] {
  const failure = tellingLines(output).map((line) => clip(line.trim(), MAX_CHARS.quote));
  return {
    path,
    lines: linesOfFix(test),
    failure: [...new Set(failure)].filter(Boolean).slice(0, FAILURE_LINES_SHOWN),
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

/** How we know of a finding, and where else it shows. */
export function evidenceOf({ backed_by, why, code, tool, unit, also_at, proof }: Finding): string {
  const named = (name: string) => `\`${clip(name, MAX_CHARS.name)}\``;
  const places = also_at.map((location) => `\`${placeOf(location, MAX_CHARS.name)}\``);
  const known = [
    proof && PROOFS[proof.kind],
    tool !== null && (unit === CHECK_UNIT ? `The check ${named(tool)} was run.` : `${named(tool)} reports it.`),
    backed_by.includes('detector') && `The line matches a known pattern${code === null ? '' : `, ${named(code)}`}.`,
    why || (backed_by.includes('triage') && 'A model confirmed it on a second reading.'),
  ].filter(Boolean);
  return [
    ...(places.length > 0 ? [`The same mistake is at ${few(places, PLACES_SHOWN)}.`] : []),
    ...(known.length > 0 ? ['How we know:', ...known] : []),
  ].join(' ');
}

export function dismissalOf({ by, who, why }: Pick<Dismissed, 'by' | 'who' | 'why'>): string {
  return `${who === null ? DISMISSALS[by] : `Dismissed by ${login(who)}`}: ${why}`;
}

/** As code, so that naming someone on every push does not notify them. */
export function login(who: string): string {
  return `\`${clip(who, MAX_CHARS.name)}\``;
}

/** Each edit under its place. A single edit that starts at the `cited` line needs none. */
export function diffOf(edits: readonly Edit[], cited?: Location): string[] {
  return editsByFile(edits)
    .flatMap(([, own]) => own)
    .flatMap(({ file, line, end_line, removed, added }) => {
      const isCited = edits.length === 1 && file === cited?.file && line === cited.line && removed.length > 0;
      const place = placeOf({ file, line, end_line, side: 'new' });
      return [...(isCited ? [] : [`@@ ${place} @@`]), ...changedLines(removed, added)];
    });
}

/** An insertion repeats its neighbour, which is shown as unchanged. */
function changedLines(removed: readonly string[], added: readonly string[]): string[] {
  const most = Math.min(removed.length, added.length);
  let [above, below] = [0, 0];
  while (above < most && removed[above] === added[above]) above += 1;
  while (above + below < most && removed.at(-1 - below) === added.at(-1 - below)) below += 1;
  const marked = (marker: string, lines: readonly string[]) => lines.map((line) => marker + line);
  return [
    ...marked(' ', removed.slice(0, above)),
    ...marked('-', removed.slice(above, removed.length - below)),
    ...marked('+', added.slice(above, added.length - below)),
    ...marked(' ', removed.slice(removed.length - below)),
  ];
}

function excerpt(lines: readonly string[]): string[] {
  const shown = lines.slice(0, FIX_LINES_SHOWN).map((line) => clip(line.replaceAll('\t', '    '), MAX_CHARS.quote));
  return lines.length > shown.length ? [...shown, `… ${counted(lines.length - shown.length, 'more line')}`] : shown;
}
