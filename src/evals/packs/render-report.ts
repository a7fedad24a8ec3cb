import { counted } from '../../domain/text.js';
import { inertLine } from '../../render/inert.js';
import { renderTable } from '../../render/terminal/table.js';
import { formatRate } from '../statistics.js';
import type { PackReport } from './grade.js';

export function renderPackReport({ answered_by, passed, rules, cases }: PackReport, replayed: boolean): string {
  const table = renderTable(
    ['Rule', 'Precision', 'Recall', 'Abstention'],
    rules.map((rule) => [rule.rule_id, ...[rule.precision, rule.recall, rule.abstention].map(formatRate)]),
  );
  const failed = cases
    .filter(({ failures }) => failures.length > 0)
    .map(({ id, failures }) => [`FAIL ${id}`, ...failures].map((line) => inertLine(line)).join('\n  '));
  const source = `${replayed ? 'Replayed answers of' : 'Answered by'} ${answered_by.join(', ') || 'no model'}`;
  const summary = `${passed.count} of ${counted(passed.total, 'case')} passed. ${inertLine(source)}.`;
  return [table, 'Intervals are Wilson 95%.', ...failed, summary].join('\n\n');
}
