import { counted } from '../../domain/text.js';
import { shortSha } from '../../render/figures.js';
import { palette, renderTable, screen, wrap, type TerminalOptions } from '../../render/terminal/screen.js';
import { findingsOf } from '../scored-change.js';
import { formatRate } from '../statistics.js';
import type { BacktestReport } from './report.js';
import type { TestedChange } from './tested-change.js';
import * as say from './wording.js';

export function renderBacktest(report: BacktestReport, { color, width }: TerminalOptions): string {
  const { bold, dim } = palette(color);
  const { changes, advice, rules } = report;
  const prose = (...sentences: string[]) => sentences.flatMap((sentence) => wrap(sentence, width));
  const section = (title: string, lines: string[]) => (lines.length === 0 ? [] : [bold(title), ...lines]);
  const shortfalls = changes.filter(({ problem }) => problem !== null);

  return screen([
    prose(say.scopeSentence(report), say.leftOutSentence(report.left_out), say.labelsSentence(report.inferred_labels)),
    section(
      'Changes with a finding or a later fix',
      changes.flatMap((change) => storyOf(change, width)),
    ),
    section(
      `${counted(shortfalls.length, 'change')} without a complete review`,
      shortfalls.flatMap(({ id, problem }) => wrap(problem ?? '', width, `${shortSha(id)}  `)),
    ),
    rules.length === 0 ? [] : [ruleTable(report), ...(advice ? prose(say.RULE_KEY).map(dim) : [])],
    say
      .headlinesOf(report)
      .flatMap(({ name, figure, meaning }) => wrap(`${figure} ${meaning}`, width, name.padEnd(9)))
      .map(bold),
    prose(...say.CAVEATS).map(dim),
    advice
      ? [
          ...prose(say.blockersSentence(rules), say.gateSentence(advice)),
          ...advice.reasons.flatMap((reason) => wrap(reason, width, '  - ')),
        ]
      : prose(say.NO_ADVICE),
    section('The evidence supports these lines of .lazycoder.yml:', advice ? ['', advice.settings.trimEnd()] : []),
  ]);
}

function storyOf(change: TestedChange, width: number): string[] {
  const findings = findingsOf(change).map(
    ({ rule_id, location, reason, match }) =>
      `${match === null ? '' : 'Catch: '}${rule_id} ${location.file}:${location.line} ${reason}`,
  );
  const fixes = change.defects.map(
    ({ sha, title, rewrote }) => `${rewrote ? 'Fixed' : 'Reverted'} by ${shortSha(sha)} ${title}`,
  );
  if (findings.length + fixes.length === 0) return [];
  return [
    ...wrap(`[${say.LABEL_NAMES[change.inferred_label]}] ${change.title}`, width, `${shortSha(change.id)}  `),
    ...[...findings, ...fixes].flatMap((line) => wrap(line, width, '  - ')),
  ];
}

function ruleTable({ rules, advice }: BacktestReport): string {
  return renderTable(
    ['Rule', 'Severity', 'Findings', 'Catches', 'Noise', ...(advice ? ['Cull', 'Right to block'] : [])],
    rules.map((rule) => [
      ...[rule.rule_id, rule.severity, rule.findings, rule.caught.count, formatRate(rule.noise)],
      ...(advice ? [say.cullOf(rule), say.rightToBlockOf(rule)] : []),
    ]),
  );
}
