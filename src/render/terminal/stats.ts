import type { RuleStats, Spending, Stats } from '../../domain/stats.js';
import { counted, grouped } from '../../domain/text.js';
import { cost, MAX_CHARS, oneLine } from '../figures.js';
import { renderTable, screen } from './screen.js';

const RULE_COLUMNS = ['rule', 'findings', 'still open', 'notes', 'abstentions', 'dismissals'];
const SPENDING_COLUMNS = ['calls', 'input', 'output', 'cache read', 'cache write', 'cache hits', 'cost'];

/** The sums of a decision log, for a terminal. */
export function renderStats(stats: Stats): string {
  const { reviews, incomplete, accepted, verdicts, rules, maintainers, stages, models, total } = stats;
  const table = <T>(header: string[], entries: [string, T][], cells: (entry: T) => string[]) => {
    const rows = entries.map(([name, entry]) => [oneLine(name, MAX_CHARS.name), ...cells(entry)]);
    return rows.length === 0 ? [] : [renderTable(header, rows)];
  };
  const byStage = total.calls === 0 ? [] : Object.entries(stages).concat([['total', total]]);

  return screen([
    [
      `${counted(reviews, 'review')}: ${[listed(verdicts), listed({ incomplete, accepted })].filter(Boolean).join('; ')}`,
    ],
    table(RULE_COLUMNS, Object.entries(rules), ruleCells),
    table(['maintainer', 'dismissals'], Object.entries(maintainers), (count) => [grouped(count)]),
    table(['stage', ...SPENDING_COLUMNS], byStage, spendingCells),
    table(['model', ...SPENDING_COLUMNS], Object.entries(models), spendingCells),
    total.unreported_calls === 0
      ? []
      : [`${counted(total.unreported_calls, 'call')} reported no usage, so the tokens are a lower bound.`],
  ]);
}

function listed(counts: Record<string, number>, prefix = ''): string {
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${grouped(count)} ${prefix}${name}`)
    .join(', ');
}

function ruleCells({ findings, still_open, notes, abstentions, dismissed }: RuleStats): string[] {
  return [...[findings, still_open, notes, abstentions].map(grouped), listed(dismissed, 'by ')];
}

function spendingCells(spending: Spending): string[] {
  const { calls, unreported_calls, input_tokens, output_tokens, cache_read_tokens, cache_write_tokens } = spending;
  const tokens = [input_tokens, output_tokens, cache_read_tokens, cache_write_tokens];
  const prompt = input_tokens + cache_read_tokens + cache_write_tokens;
  return [
    grouped(calls),
    ...tokens.map((count) => (unreported_calls === calls ? '-' : grouped(count))),
    prompt === 0 ? '-' : `${Math.round((100 * cache_read_tokens) / prompt)}%`,
    costOf(spending),
  ];
}

function costOf({ calls, known_dollars, unpriced_calls }: Spending): string {
  if (unpriced_calls === 0) return cost(known_dollars);
  if (unpriced_calls === calls) return cost(null);
  // Rounded down, or "at least" could be untrue.
  const floor = Math.floor(Math.round(known_dollars * 1e6) / 1e4) / 100;
  return `at least ${cost(floor)} (${counted(unpriced_calls, 'call')} unknown)`;
}
