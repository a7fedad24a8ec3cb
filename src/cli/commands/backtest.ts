import path from 'node:path';
import { Option, type Command } from 'commander';
import { inertJson, inertLine } from '../../render/inert.js';
import { count } from '../../settings/table.js';
import {
  addCaseOptions,
  EXIT_FELL_SHORT,
  reportDone,
  reportWaiting,
  reviewerFrom,
  type CaseOptions,
} from '../cases.js';
import type { Io } from '../io.js';
import { settingsFrom } from '../options.js';
import { checkOutputWritable, writeOutput } from '../output.js';

interface BacktestOptions extends CaseOptions {
  last: string;
  until: string;
  html?: string;
  dryRun?: boolean;
}

export function addBacktestCommand(program: Command, io: Io): void {
  const command = program
    .command('backtest')
    .description("review a repository's past changes, and compare the reviews with what happened later")
    .argument('[repo]', 'the folder of a clone', '.')
    .requiredOption('--last <count>', 'how many first-parent changes to review')
    .option('--until <ref>', 'the newest change to review; later history gives the labels', 'HEAD')
    .addOption(new Option('--html <file>', 'also write the report as one page').conflicts(['dryRun', 'score']))
    .option('--dry-run', 'list the changes and estimate the cost; ask no model')
    .addHelpText('after', '\nHere --max-cost and --max-run-tokens cap the whole backtest, resumed runs included.');
  addCaseOptions(command).action((repo: string, options: BacktestOptions) =>
    (options.dryRun ? showPlan : runBacktest)(repo, options, io),
  );
}

async function select(repo: string, options: BacktestOptions, io: Io) {
  const { selectChanges } = await import('../../evals/backtest/backtest-case.js');
  const { openHistory } = await import('../../evals/backtest/history.js');
  const { selectCases } = await import('../../evals/case.js');
  const { parseTyped } = await import('../../settings/values.js');

  const last = parseTyped(count(1), options.last, '--last');
  const history = await openHistory(path.resolve(io.cwd, repo), options.until);
  // No check is run on a past change, and one that counted as not run would leave every review incomplete.
  const settings = { ...(await settingsFrom(options, io)), checks: [] };
  io.progress('Reading the changes');
  const { cases, left_out } = await selectChanges(history, last, settings);
  return { history, settings, selection: { cases: selectCases(cases, options.only), left_out } };
}

async function showPlan(repo: string, options: BacktestOptions, io: Io): Promise<void> {
  const { inferLabels } = await import('../../evals/backtest/labels.js');
  const { planOf, renderPlan } = await import('../../evals/backtest/plan.js');

  const { history, settings, selection } = await select(repo, options, io);
  const blind = !options.score || options.agent !== undefined;
  const labels = blind ? undefined : await inferLabels(history, selection.cases, settings.guardrails.limits);
  const plan = planOf(selection, settings, labels);
  io.out(options.json ? inertJson(plan, 2) : renderPlan(plan, io.style));
  io.exit(0);
}

async function runBacktest(repo: string, options: BacktestOptions, io: Io): Promise<void> {
  const { renderPage } = await import('../../evals/backtest/page/page.js');
  const { estimateSentence, planOf } = await import('../../evals/backtest/plan.js');
  const { renderBacktest } = await import('../../evals/backtest/render-report.js');
  const { scoreBacktest } = await import('../../evals/backtest/report.js');
  const { runCapped } = await import('../../evals/backtest/run-capped.js');
  const { waitingOf } = await import('../../evals/run-cases.js');

  const html = options.html === undefined ? null : path.resolve(io.cwd, options.html);
  if (html) await checkOutputWritable(html, '--html');

  const { history, settings, selection } = await select(repo, options, io);
  const paid = !options.offline && options.agent === undefined;
  const journal = paid ? path.resolve(io.cwd, options.journal ?? path.join(options.work, 'journal')) : null;
  const reviewer = await reviewerFrom({ ...options, journal: journal ?? undefined }, settings, io);
  if (paid && options.agentCommand === undefined) io.note(inertLine(estimateSentence(planOf(selection, settings))));

  const runs = await runCapped(selection.cases, reviewer, journal);
  const waiting = waitingOf(runs);
  if (waiting.length > 0) {
    reportWaiting(waiting, options, io);
    return;
  }
  if (!options.score) return reportDone(runs, io);

  io.progress('Reading later history');
  const report = await scoreBacktest({ history, leftOut: selection.left_out, runs }, reviewer);
  io.out(options.json ? inertJson(report, 2) : renderBacktest(report, io.style));
  if (html) await writeOutput(html, '--html', renderPage(report));
  io.exit(report.changes.every(({ problem }) => problem === null) ? 0 : EXIT_FELL_SHORT);
}
