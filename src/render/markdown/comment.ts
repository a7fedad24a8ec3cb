import type { Side } from '../../domain/change.js';
import type { ReviewRecord, SettingEntry } from '../../domain/record.js';
import { clip, counted, grouped } from '../../domain/text.js';
import { agentPrompt } from '../agent-prompt.js';
import { few, shortPath, shortSha } from '../figures.js';
import { NOT_REVIEWED, outline, TITLES, type Outline } from '../outline.js';
import type { Remark } from '../remarks.js';
import { placeMark, placeOf, type ShownCandidate } from '../shown-candidate.js';
import { BLOCK_GAP, fit, folded, heading, renderBlock, SEVERITY_LABELS, titled, type Block } from './blocks.js';
import { code, codeBlock, link, prose, tableHead, tableRow } from './escape.js';
import { findingId, testFold } from './inline.js';

export interface CommentOptions {
  fileUrl(path: string, side: Side, line: number, endLine: number | null): string;
  /** Where the full report is. */
  runUrl: string | null;
  maxChars: number;
  /** Maintainers' commands are enabled, so findings show their IDs. */
  commands: boolean;
  /** Adds every effective setting and its origin, for the job summary. */
  showSettings: boolean;
}

/** Longer lists go on inside a fold. */
const OPEN_FINDINGS = 10;
const OPEN_REMARKS = 5;
const PATHS_PER_REMARK = 3;

/** A longer word would stretch a table. */
const CELL_CHARS = 64;

const SETTINGS_HEAD = tableHead(['Setting', 'Value', 'Origin']);

const WITH_COMMANDS =
  'Maintainers can comment `/lazycoder accept reason` to let this commit through, or `/lazycoder help` for more.';
const WITHOUT_COMMANDS =
  'Not what you want to hear? Say so in a `REVIEW.md`. With the input `commands: true`, a maintainer can dismiss a finding by a comment.';

export interface NotReviewed {
  verdict: 'SKIPPED' | 'ERROR';
  reason: string;
  headSha: string | null;
}

/** The sticky comment or the job summary, in at most `maxChars` characters. It holds no HTML comment. */
export function renderComment(record: ReviewRecord, options: CommentOptions): string {
  const facts = outline(record);
  const commit = record.head_sha === null ? [] : [`commit ${code(shortSha(record.head_sha))}`];
  const opening = [
    heading(record.verdict, facts.headline),
    ...(facts.summary ? [prose(facts.summary)] : []),
    [...facts.counts, ...commit].join(' · '),
  ].join(BLOCK_GAP);
  const top = [
    opening,
    ...[facts.caveat, ...facts.decisions, facts.leniency].flatMap((line) => (line === null ? [] : [prose(line)])),
  ];
  const run = options.runUrl === null ? [] : [link('workflow run', options.runUrl)];
  const hint = hintOf(record, options);
  const footer = `<sub>${hint}${[prose(facts.answerer), ...facts.run, ...run].join(' · ')}</sub>`;

  const page = (body: string[]) => `${[...top, ...body, footer].filter(Boolean).join(BLOCK_GAP)}\n`;
  const whole = page(layOut(facts, record, options).blocks.map((entry) => renderBlock(entry)));
  if (whole.length <= options.maxChars) return whole;

  // One finding's test must not take the room of another finding.
  const untested = facts.findings.map((finding) => ({ ...finding, test: null }));
  const { blocks, byPriority, findings } = layOut({ ...facts, findings: untested }, record, options);
  const notices = [0, facts.findings.length].map((count) => page([shortened(count, options)]).length);
  const kept = fit(byPriority, options.maxChars - Math.max(...notices));
  const leftOut = findings.reduce((count, entry) => count - (kept.get(entry) ?? 0), facts.findings.length);
  const cut = page([...blocks.map((entry) => renderBlock(entry, kept.get(entry))), shortened(leftOut, options)]);
  return cut.length <= options.maxChars ? cut : clip(opening, options.maxChars);
}

function hintOf({ findings, gate }: ReviewRecord, { commands }: CommentOptions): string {
  if (commands) return findings.length > 0 || gate.fails ? `${WITH_COMMANDS}<br>` : '';
  return findings.length > 0 ? `${WITHOUT_COMMANDS}<br>` : '';
}

/** The blocks in reading order, and in the order in which they get room: findings before any other fold. */
function layOut(
  facts: Outline,
  record: ReviewRecord,
  options: CommentOptions,
): Record<'blocks' | 'byPriority' | 'findings', Block[]> {
  const candidateItems = (candidates: ShownCandidate[]) =>
    candidates.map((candidate) => candidateItem(candidate, options));
  const gaps = openList(`> [!WARNING]\n> **${TITLES.gaps}**`, facts.gaps.map(remarkItem), '> ');
  const doubts = openList(`**${TITLES.doubts}**`, facts.doubts.map(remarkItem));
  const unconfirmed = openList(`**${TITLES.unconfirmed}**`, candidateItems(facts.unconfirmed));
  const possible = openList(`**${TITLES.possible}**`, candidateItems(facts.possible));
  const checks = openList(`**${TITLES.checks}**`, facts.checks.map(remarkItem));
  const warnings = openList(
    `**${counted(facts.warnings.length, 'warning')}**`,
    facts.warnings.map((warning) => `- ${prose(warning)}`),
  );

  const items = facts.findings.map((finding) => findingItem(finding, options));
  const more = items.slice(OPEN_FINDINGS);
  const findings: Block[] = [
    { lines: items.slice(0, OPEN_FINDINGS), frame: (body, kept) => (kept === 0 ? '' : `${body}\n---`) },
    folded(counted(more.length, 'more finding'), more),
  ];

  const prompt = folded(
    'Hand the findings to your coding agent',
    items.length === 0 ? [] : [codeBlock(agentPrompt(record), 'text')],
  );
  const folds = [
    folded(`${grouped(facts.fixed.length)} fixed`, facts.fixed.map(fixedItem)),
    folded(counted(facts.notes.length, 'minor note'), candidateItems(facts.notes)),
    folded(`${grouped(facts.dismissed.length)} dismissed`, candidateItems(facts.dismissed)),
    coverage(facts),
    folded('Settings', options.showSettings ? record.settings.map(settingRow) : [], SETTINGS_HEAD),
  ];
  const lists = [gaps, doubts, unconfirmed, checks, warnings];
  return {
    blocks: [...gaps, ...findings, ...doubts, ...unconfirmed, ...possible, ...checks, ...warnings, prompt, ...folds],
    byPriority: [
      ...lists.map(([start]) => start),
      ...findings,
      ...possible,
      ...lists.map(([, rest]) => rest),
      ...folds,
      prompt,
    ],
    findings,
  };
}

function openList(title: string, items: string[], prefix = ''): [start: Block, rest: Block] {
  const start = items.slice(0, OPEN_REMARKS).map((item) => prefix + item);
  const rest = items.slice(OPEN_REMARKS);
  return [titled(title, start), folded(`${grouped(rest.length)} more`, rest)];
}

function coverage({ unreviewed, skipped, lesserDoubts }: Outline): Block {
  const fileItems = (status: string, groups: Remark[]) =>
    groups.flatMap(({ paths, text }) => paths.map((path) => `- ${code(path)} ${status}: ${prose(text)}`));
  const parts = [
    { items: fileItems('unreviewed', unreviewed), name: (count: number) => `${grouped(count)} unreviewed` },
    { items: fileItems('skipped', skipped), name: (count: number) => `${grouped(count)} skipped` },
    { items: lesserDoubts.map(remarkItem), name: (count: number) => counted(count, 'open question') },
  ].filter(({ items }) => items.length > 0);
  return folded(
    `Not covered: ${parts.map(({ items, name }) => name(items.length)).join(', ')}`,
    parts.flatMap(({ items }) => items),
  );
}

/** Paragraphs and no table, which a phone would have to scroll sideways. */
function findingItem(finding: ShownCandidate, options: CommentOptions): string {
  const { severity, rule, reason, quote, grounds, diff, test } = finding;
  const dismissal =
    options.commands && `To dismiss it, comment ${code(`/lazycoder dismiss ${findingId(finding)} reason`)}`;
  const small = [prose(grounds), dismissal].filter(Boolean).join('<br>');
  const parts = [
    '---',
    `${SEVERITY_LABELS[severity]} · ${placeLink(finding, options)} · ${prose(rule)}`,
    quote && `> ${code(quote)}`,
    prose(reason),
    diff.length > 0 && renderBlock(folded('Proposed fix', [codeBlock(diff, 'diff')])),
    testFold(test),
    small && `<sub>${small}</sub>`,
  ];
  return `${parts.filter(Boolean).join(BLOCK_GAP)}\n`;
}

function candidateItem(candidate: ShownCandidate, options: CommentOptions): string {
  const { rule, reason, grounds } = candidate;
  return `- ${placeLink(candidate, options)} · ${prose(rule)}<br>${prose(reason)}${grounds && `<br><sup>${prose(grounds)}</sup>`}`;
}

/** The place is that of an earlier commit, so a link would lead to another line. */
function fixedItem({ location, rule, reason, grounds }: ShownCandidate): string {
  const place = code(placeOf(location, CELL_CHARS));
  return `- <del>${place} · ${prose(rule)}<br>${prose(reason)}</del><br><sup>${prose(grounds)}</sup>`;
}

function settingRow({ name, value, origin }: SettingEntry): string {
  return tableRow([code(name, CELL_CHARS), value && code(value, CELL_CHARS), prose(origin, CELL_CHARS)]);
}

function remarkItem({ subject, paths, text }: Remark): string {
  const where = few(paths, PATHS_PER_REMARK, (path) => code(shortPath(path, CELL_CHARS)));
  return `- ${prose(subject)}${text && `: ${prose(text)}`}${where && `<br><sup>${where}</sup>`}`;
}

function placeLink(candidate: ShownCandidate, options: CommentOptions): string {
  const { location, citesSettings } = candidate;
  const url = options.fileUrl(location.file, citesSettings ? 'old' : location.side, location.line, location.end_line);
  return link(code(placeOf(location, CELL_CHARS)), url) + placeMark(candidate);
}

function shortened(findings: number, { runUrl }: CommentOptions): string {
  const what = findings > 0 ? `${counted(findings, 'finding')} left out` : 'Some detail left out';
  const report = runUrl === null ? 'full report (the `report-path` output)' : link('full report', runUrl);
  return `**${what} for length.** See the ${report}.`;
}

/** The job summary of a run that left no record. */
export function renderNotReviewed({ verdict, reason, headSha }: NotReviewed): string {
  const subject = headSha === null ? 'This change' : `Commit ${code(shortSha(headSha))}`;
  const parts = [heading(verdict, `${verdict} (${NOT_REVIEWED})`), `${subject} was ${NOT_REVIEWED}.`, prose(reason)];
  return `${parts.join(BLOCK_GAP)}\n`;
}
