import { gatesMet } from '../../domain/gate.js';
import type { ReviewRecord, Verdict } from '../../domain/record.js';
import { clip, counted, grouped } from '../../domain/text.js';
import { shortSha } from '../figures.js';
import { inertCode, inertLine } from '../inert.js';
import { outline, TITLES } from '../outline.js';
import { remarkText } from '../remarks.js';
import { placeMark, placeOf, type ShownCandidate } from '../shown-candidate.js';
import {
  paintDiff,
  palette,
  screen,
  SEVERITY_PAINT,
  wrap,
  type Paint,
  type Palette,
  type TerminalOptions,
} from './screen.js';

const BRIEF_CHARS = 160;
const INDENT = '  ';

const VERDICT_PAINT: Record<Verdict, keyof Palette> = {
  APPROVE: 'green',
  REQUEST_CHANGES: 'yellow',
  BLOCK: 'red',
  SKIPPED: 'cyan',
};

/** A review for a terminal or a log. What matters most comes last, next to the prompt. */
export function renderTerminal(record: ReviewRecord, { color, width }: TerminalOptions): string {
  const facts = outline(record);
  const paint = palette(color);
  const alarm: Paint = (text) => paint.bold(paint.yellow(text));
  const list = (title: string, items: string[], paintTitle: Paint) =>
    items.length === 0
      ? []
      : [...wrap(title, width).map(paintTitle), ...items.flatMap((item) => wrap(item, width, `${INDENT}- `))];

  const commit = record.head_sha === null ? [] : [`commit ${shortSha(record.head_sha)}`];
  // With no gate chosen, the exit code is the verdict's own, so nothing is let through.
  const leniency = gatesMet(record).some(({ failOn }) => failOn === null) ? null : facts.leniency;
  return screen([
    ...facts.findings.map((finding) => findingLines(finding, paint, width)),
    list(TITLES.possible, facts.possible.map(candidateText), paint.bold),
    list(`${grouped(facts.fixed.length)} fixed`, facts.fixed.map(endedText), paint.bold),
    list(counted(facts.notes.length, 'note'), facts.notes.map(briefText), paint.bold),
    list(`${grouped(facts.dismissed.length)} dismissed`, facts.dismissed.map(endedText), paint.bold),
    list(TITLES.checks, facts.checks.map(remarkText), paint.bold),
    list('Not covered', [...facts.skipped, ...facts.lesserDoubts].map(remarkText), paint.bold),
    list(counted(facts.warnings.length, 'warning'), facts.warnings, alarm),
    list(TITLES.unconfirmed, facts.unconfirmed.map(candidateText), alarm),
    list(TITLES.doubts, facts.doubts.map(remarkText), alarm),
    list(TITLES.gaps, facts.gaps.map(remarkText), alarm),
    wrap(facts.summary ?? '', width),
    [
      ...wrap([...commit, facts.answerer, ...facts.run].join(' · '), width).map(paint.dim),
      ...[facts.caveat, ...facts.decisions, leniency].flatMap((line) => wrap(line ?? '', width)),
      `${paint.bold(paint[VERDICT_PAINT[record.verdict]](facts.headline))}  ${facts.counts.join(' · ')}`,
    ],
  ]);
}

function findingLines(finding: ShownCandidate, paint: Palette, width: number): string[] {
  const { severity, rule, location, quote, reason, grounds, diff, test } = finding;
  const label = paint[SEVERITY_PAINT[severity]](severity);
  const listing = (title: string, lines: string[]) =>
    lines.length === 0
      ? []
      : [INDENT + inertLine(title), ...lines.map((line) => inertCode(INDENT + INDENT + line).trimEnd())];
  const gutter = paint.dim(`${location.line} │`);
  return [
    `${paint.bold(inertLine(place(finding)))}  ${label}  ${inertLine(rule)}`,
    ...(quote === '' ? [] : [`${INDENT}${gutter} ${inertLine(quote)}`]),
    ...wrap(reason, width, INDENT),
    ...wrap(grounds, width, INDENT).map(paint.dim),
    ...(diff.length === 0 ? [] : ['Proposed fix:', ...paintDiff(diff, paint)]).map((line) => INDENT + line),
    ...(test
      ? [...listing(`Failing test, ${test.path}:`, test.lines), ...listing('It fails with:', test.failure)]
      : []),
  ];
}

function candidateText(candidate: ShownCandidate): string {
  return `${place(candidate)} ${candidate.rule}: ${candidate.reason}`;
}

function briefText(candidate: ShownCandidate): string {
  return candidateText({ ...candidate, reason: clip(candidate.reason, BRIEF_CHARS) });
}

function endedText(candidate: ShownCandidate): string {
  return `${briefText(candidate)} → ${candidate.grounds}`;
}

function place(candidate: ShownCandidate): string {
  return placeOf(candidate.location) + placeMark(candidate);
}
