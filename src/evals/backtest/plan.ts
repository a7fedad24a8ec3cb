import { counted, grouped } from '../../domain/text.js';
import { cost } from '../../render/figures.js';
import { renderTable, screen, wrap, type TerminalOptions } from '../../render/terminal/screen.js';
import type { Settings } from '../../settings/settings.js';
import { sumOf } from '../statistics.js';
import type { BacktestCase, Selection } from './backtest-case.js';
import { dayOf } from './history.js';
import { tally, type Inference, type Label } from './labels.js';
import { labelsSentence, leftOutSentence } from './wording.js';

interface PlannedChange {
  alias: string;
  files: number;
  lines: number;
  calls: number;
  dollars: number | null;
  /** Left out of a blind plan, like all that could identify the change. */
  known?: { id: string; date: string; inferred_label: Label };
}

/** What a backtest would review and cost, worked out without asking a model. */
interface Plan {
  model: string;
  max_cost: number;
  estimate: { calls: number; dollars: number | null };
  left_out: Selection['left_out'];
  changes: PlannedChange[];
}

export function planOf(selection: Selection, settings: Settings, inferences?: ReadonlyMap<string, Inference>): Plan {
  const changes = selection.cases.map((subject) => planned(subject, inferences?.get(subject.id)));
  const priced = changes.every(({ dollars }) => dollars !== null);
  return {
    model: settings.model,
    max_cost: settings.maxCost,
    estimate: {
      calls: sumOf(changes, ({ calls }) => calls),
      dollars: priced ? Number(sumOf(changes, ({ dollars }) => dollars ?? 0).toFixed(4)) : null,
    },
    left_out: selection.left_out,
    changes,
  };
}

function planned({ id, alias, commit, preview }: BacktestCase, inference: Inference | undefined): PlannedChange {
  const files = preview?.files.filter(({ status }) => status === 'reviewed') ?? [];
  return {
    alias,
    files: files.length,
    lines: sumOf(files, ({ additions, deletions }) => additions + deletions),
    calls: preview?.estimate.calls ?? 0,
    dollars: preview ? preview.estimate.dollars : 0,
    ...(inference && { known: { id, date: dayOf(commit), inferred_label: inference.label } }),
  };
}

export function estimateSentence({ model, max_cost, estimate: { calls, dollars }, changes }: Plan): string {
  const estimate = `Estimate for ${counted(changes.length, 'change')} with ${model}: ${counted(calls, 'call')}, cost ${cost(dollars)}.`;
  if (dollars === null) return `${estimate} With no known price, max-run-tokens caps the whole backtest.`;
  const cap = `${estimate} The cap for the whole backtest is ${cost(max_cost)}`;
  return dollars > max_cost ? `${cap}, so the oldest may not be reviewed. Raise --max-cost to cover them.` : `${cap}.`;
}

export function renderPlan(plan: Plan, { width }: TerminalOptions): string {
  const labels = plan.changes.flatMap(({ known }) => known?.inferred_label ?? []);
  const header = [
    'Case',
    'Files',
    'Lines',
    'Estimate',
    ...(labels.length > 0 ? ['Commit', 'Date', 'Inferred label'] : []),
  ];
  const rows = plan.changes.map(({ alias, files, lines, dollars, known }) => [
    ...[alias, grouped(files), grouped(lines), cost(dollars)],
    ...(known ? [known.id, known.date, known.inferred_label] : []),
  ]);
  const sentences = [leftOutSentence(plan.left_out), labels.length > 0 ? labelsSentence(tally(labels)) : ''];
  return screen([
    [renderTable(header, rows)],
    sentences.flatMap((sentence) => wrap(sentence, width)),
    ['Dry run: no model was called.', ...wrap(estimateSentence(plan), width)],
  ]);
}
