import { counted } from '../../domain/text.js';
import { inertLine } from '../../render/inert.js';
import { renderTable } from '../../render/terminal/screen.js';
import type { Figures } from '../figures.js';
import { formatRate } from '../statistics.js';
import type { CorpusReport } from './score.js';

const decimal = (value: number | null) => value?.toFixed(2) ?? '-';

const HEADLINES: [string, (figures: Figures) => string][] = [
  ['Recall (defects)', (figures) => formatRate(figures.recall)],
  ['Defective changes caught', (figures) => formatRate(figures.changes_caught)],
  ['Defective changes with nothing', (figures) => formatRate(figures.changes_silent)],
  ['Precision, defective changes', (figures) => formatRate(figures.precision_on_defective)],
  ['Precision, all changes', (figures) => formatRate(figures.precision)],
  ['F1, defective changes', (figures) => decimal(figures.f1_on_defective)],
  ['F1, all changes', (figures) => decimal(figures.f1)],
  ['Median findings per defective change', (figures) => String(figures.median_findings ?? '-')],
  ['Clean changes with no finding', (figures) => formatRate(figures.quiet)],
  ['Clean changes with APPROVE', (figures) => formatRate(figures.approved)],
];

export function renderCorpusReport(report: CorpusReport): string {
  const { with_triage: triaged, shown, without_triage: untriaged } = report;
  const headlines = HEADLINES.map(([label, cell]) => [label, cell(triaged), cell(shown), cell(untriaged)]);
  return [
    method(report),
    renderTable(['', 'With triage', 'All that is shown', 'Without triage'], headlines),
    renderTable(
      ['Confidence from', 'Names a known defect'],
      report.calibration.map(({ from, named }) => [from.toFixed(2), formatRate(named)]),
    ),
    'Intervals are Wilson 95%. Labels are incomplete, so precision against them is a lower bound.',
    `With triage:\n${ruleTable(triaged)}`,
    `Without triage:\n${ruleTable(untriaged)}`,
    ...problems(report),
    triaged.gate.ready
      ? 'A blocking gate is ready.'
      : `A blocking gate is not ready: ${triaged.gate.unmet.join('; ')}.`,
  ].join('\n\n');
}

function method({ changes, with_triage, bare, mode, answered_by, judged_by }: CorpusReport): string {
  const makeUp = `${with_triage.changes_caught.total} defective, ${with_triage.quiet.total} clean`;
  return [
    `${counted(changes.length, 'change')} (${makeUp}), ${bare ? 'as bare diffs' : 'with their trees'}, mode ${mode}.`,
    inertLine(`Answered by ${answered_by.join(', ') || 'no model'}; judged by ${judged_by ?? 'no model'}.`),
  ].join('\n');
}

function ruleTable({ rules }: Figures): string {
  return renderTable(
    ['Rule', 'Severity', 'Findings', 'Hits', 'Noise on clean changes', 'Abstention', 'Cull'],
    rules.map((rule) => [
      rule.rule_id,
      rule.severity,
      String(rule.findings),
      String(rule.hits),
      formatRate(rule.noise),
      formatRate(rule.abstention),
      rule.cull,
    ]),
  );
}

function problems({ changes }: CorpusReport): string[] {
  const lines = changes.flatMap(({ id, problem }) => (problem === null ? [] : `  ${inertLine(`${id}: ${problem}`)}`));
  if (lines.length === 0) return [];
  return [[`${counted(lines.length, 'change')} fell short, and counted against the reviewer:`, ...lines].join('\n')];
}
