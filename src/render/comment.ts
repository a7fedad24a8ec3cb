import type { Side } from '../domain/change.js';
import type { Location } from '../domain/finding.js';
import type { ReviewRecord } from '../domain/record.js';
import type { Severity } from '../domain/rubric.js';
import { clip, counted } from '../domain/text.js';
import { BLOCK_GAP, fit, folded, renderBlock, titled, type Block } from './blocks.js';
import { few, number, shortPath, shortSha } from './figures.js';
import { heading } from './heading.js';
import { code, link, prose, tableRow } from './markdown.js';
import { outline, placeOf, removedMark, TITLES, type Claim, type Outline } from './outline.js';
import type { Remark } from './remarks.js';

export interface CommentOptions {
  fileUrl(path: string, side: Side, line: number, endLine: number | null): string;
  /** Where the full report is. */
  runUrl: string | null;
  maxChars: number;
}

/** Longer lists go on inside a fold. */
const OPEN_FINDINGS = 10;
const OPEN_REMARKS = 5;
const PATHS_PER_REMARK = 3;

/** About what fits on one line of the findings table. */
const CELL_CHARS = 64;

const TABLE_HEAD = `${tableRow(['Rule', 'Finding'])}\n${tableRow([':--', ':--'])}\n`;

const SEVERITY_LABELS: Record<Severity, string> = {
  high: '🔴&nbsp;**High**',
  medium: '🟠&nbsp;**Medium**',
  low: '🟡&nbsp;**Low**',
};

/** The sticky comment or the job summary, in at most `maxChars` characters. It holds no HTML comment. */
export function renderComment(record: ReviewRecord, options: CommentOptions): string {
  const facts = outline(record);
  const commit = record.head_sha === null ? [] : [`Commit ${code(shortSha(record.head_sha))}`];
  const top = [heading(record.verdict, facts.headline), [...commit, ...facts.counts].join(' · '), facts.caveat ?? ''];
  const run = options.runUrl === null ? [] : [link('workflow run', options.runUrl)];
  const footer = `<sub>${[prose(facts.answerer), ...facts.run, ...run].join(' · ')}</sub>`;
  const { blocks, byPriority, findings } = layOut(facts, options);

  const page = (body: string[]) => `${[...top, ...body, footer].filter(Boolean).join(BLOCK_GAP)}\n`;
  const whole = page(blocks.map((entry) => renderBlock(entry)));
  if (whole.length <= options.maxChars) return whole;

  const notices = [0, facts.findings.length].map((count) => page([shortened(count, options)]).length);
  const kept = fit(byPriority, options.maxChars - Math.max(...notices));
  const leftOut = findings.reduce((count, entry) => count - (kept.get(entry) ?? 0), facts.findings.length);
  const cut = page([...blocks.map((entry) => renderBlock(entry, kept.get(entry))), shortened(leftOut, options)]);
  return cut.length <= options.maxChars ? cut : clip(top.join(BLOCK_GAP), options.maxChars);
}

/** The blocks in reading order, and in the order in which they get room: findings before any other fold. */
function layOut(facts: Outline, options: CommentOptions): Record<'blocks' | 'byPriority' | 'findings', Block[]> {
  const claimItems = (claims: Claim[]) => claims.map((claim) => claimItem(claim, options));
  const gaps = openList(
    `> [!WARNING]\n> **${TITLES.gaps}**`,
    [...facts.unreviewed, ...facts.unanswered].map(remarkItem),
    '> ',
  );
  const doubts = openList(`**${TITLES.doubts}**`, facts.doubts.map(remarkItem));
  const unconfirmed = openList(`**${TITLES.unconfirmed}**`, claimItems(facts.unconfirmed));
  const warnings = openList(
    `**${counted(facts.warnings.length, 'warning')}**`,
    facts.warnings.map((warning) => `- ${prose(warning)}`),
  );

  const rows = facts.findings.map((finding) => findingRow(finding, options));
  const more = rows.slice(OPEN_FINDINGS);
  const findings: Block[] = [
    { lines: rows.slice(0, OPEN_FINDINGS), frame: (body, kept) => (kept === 0 ? '' : TABLE_HEAD + body) },
    folded(counted(more.length, 'more finding'), more, TABLE_HEAD),
  ];

  const folds = [
    folded(counted(facts.notes.length, 'note'), claimItems(facts.notes)),
    folded(`${number(facts.dismissed.length)} dismissed`, claimItems(facts.dismissed)),
    coverage(facts),
  ];
  const lists = [gaps, doubts, unconfirmed, warnings];
  return {
    blocks: [...gaps, ...findings, ...doubts, ...unconfirmed, ...warnings, ...folds],
    byPriority: [...lists.map(([start]) => start), ...findings, ...lists.map(([, rest]) => rest), ...folds],
    findings,
  };
}

function openList(title: string, items: string[], prefix = ''): [start: Block, rest: Block] {
  const start = items.slice(0, OPEN_REMARKS).map((item) => prefix + item);
  const rest = items.slice(OPEN_REMARKS);
  return [titled(title, start), folded(`${number(rest.length)} more`, rest)];
}

function coverage({ unreviewed, skipped, lesserDoubts }: Outline): Block {
  const fileItems = (status: string, groups: Remark[]) =>
    groups.flatMap(({ paths, text }) => paths.map((path) => `- ${code(path)} ${status}: ${prose(text)}`));
  const parts = [
    { items: fileItems('unreviewed', unreviewed), name: (count: number) => `${number(count)} unreviewed` },
    { items: fileItems('skipped', skipped), name: (count: number) => `${number(count)} skipped` },
    { items: lesserDoubts.map(remarkItem), name: (count: number) => counted(count, 'abstention') },
  ].filter(({ items }) => items.length > 0);
  return folded(
    `Coverage: ${parts.map(({ items, name }) => name(items.length)).join(', ')}`,
    parts.flatMap(({ items }) => items),
  );
}

function findingRow({ severity, rule, location, reason, quote, standing }: Claim, options: CommentOptions): string {
  const detail = [
    placeLink(location, options),
    quote && code(quote, CELL_CHARS),
    prose(reason, CELL_CHARS),
    standing && `<sub>${prose(standing)}</sub>`,
  ];
  const label = `${SEVERITY_LABELS[severity]}<br><sub>${prose(rule).replace(/^([\w-]+) /, '$1&nbsp;')}</sub>`;
  return tableRow([label, detail.filter(Boolean).join('<br>')]);
}

function claimItem({ rule, location, reason, standing }: Claim, options: CommentOptions): string {
  return `- ${placeLink(location, options)} · ${prose(rule)}<br>${prose(reason)}<br><sup>${prose(standing)}</sup>`;
}

function remarkItem({ subject, paths, text }: Remark): string {
  const where = few(paths, PATHS_PER_REMARK, (path) => code(shortPath(path, CELL_CHARS)));
  return `- ${prose(subject)}: ${prose(text)}${where && `<br><sup>${where}</sup>`}`;
}

function placeLink(location: Location, options: CommentOptions): string {
  const url = options.fileUrl(location.file, location.side, location.line, location.end_line);
  return link(code(placeOf(location, CELL_CHARS)), url) + removedMark(location);
}

function shortened(findings: number, { runUrl }: CommentOptions): string {
  const what = findings > 0 ? `${counted(findings, 'finding')} left out` : 'Some detail left out';
  const report = runUrl === null ? 'full report (the `report-path` output)' : link('full report', runUrl);
  return `**${what} for length.** See the ${report}.`;
}
