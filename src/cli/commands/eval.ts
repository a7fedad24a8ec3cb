import path from 'node:path';
import { Option, type Command } from 'commander';
import { credentialsIn } from '../../app/credentials.js';
import { InputError } from '../../domain/errors.js';
import type { CaseRun, Reviewer, Waiting } from '../../evals/run-cases.js';
import { inertJson, inertLine } from '../../render/inert.js';
import type { Settings } from '../../settings/settings.js';
import type { Io } from '../io.js';
import { addModelOptions, modelFrom, settingsFrom, type ModelOptions } from '../model-options.js';
import { reportPending } from '../pending.js';

export const EXIT_FELL_SHORT = 1;

/** What `eval` and `corpus run` have in common. */
export interface CaseOptions extends ModelOptions {
  only?: string[];
  work: string;
  score: boolean;
  json?: boolean;
}

interface EvalOptions extends CaseOptions {
  pack?: string;
  record?: string;
  answers?: string;
  reviews?: string;
  scenarios?: string;
  reports?: string;
}

const DEFAULT_REPORTS = path.join('.lazycoder', 'reports');

export function addEvalCommand(program: Command, io: Io): void {
  const command = program
    .command('eval')
    .description('review the fixture packs and grade each case, or score written reviews')
    .option('--pack <name>', 'only this pack')
    .option('--record <file>', "save the model's answers")
    .addOption(new Option('--answers <file>', 'replay saved answers').conflicts(['record', 'agent', 'offline']));
  addCaseOptions(command);

  const packOptions = command.options.map((option) => option.attributeName()).filter((name) => name !== 'json');
  command
    .addOption(new Option('--reviews <dir>', 'score the written reviews here, with no model').conflicts(packOptions))
    .option('--scenarios <path>', 'with --reviews: more scenarios, a JSON file or a folder of them')
    .option('--reports <dir>', `with --reviews: where each report goes (default: ${DEFAULT_REPORTS})`)
    .action((options: EvalOptions) =>
      options.reviews === undefined ? runEval(options, io) : scoreWritten(options.reviews, options, io),
    );
}

async function scoreWritten(reviews: string, options: EvalOptions, io: Io): Promise<void> {
  const { renderReports, writeReports } = await import('../../evals/written/reports.js');
  const { loadSuite } = await import('../../evals/written/scenario.js');
  const { scoreReviews } = await import('../../evals/written/score.js');

  const suite = loadSuite(options.scenarios === undefined ? undefined : path.resolve(io.cwd, options.scenarios));
  const scenarios = scoreReviews(path.resolve(io.cwd, reviews), suite);
  const folder = path.resolve(io.cwd, options.reports ?? DEFAULT_REPORTS);
  writeReports(scenarios, folder);

  const passed = scenarios.every(({ status }) => status === 'passed');
  io.out(options.json ? inertJson({ passed, scenarios }, 2) : renderReports(scenarios, folder));
  io.exit(passed ? 0 : EXIT_FELL_SHORT);
}

async function runEval(options: EvalOptions, io: Io): Promise<void> {
  if (options.scenarios !== undefined || options.reports !== undefined) {
    throw new InputError('--scenarios and --reports are for written reviews. Give --reviews DIR as well.');
  }
  const { selectCases } = await import('../../evals/case.js');
  const { waitingOf } = await import('../../evals/run-cases.js');
  const { gradePacks } = await import('../../evals/packs/grade.js');
  const { readRecording, recordingReviewer, replayingReviewer } = await import('../../evals/packs/recording.js');
  const { renderPackReport } = await import('../../evals/packs/render-report.js');
  const { loadFixtures, runFixtures } = await import('../../evals/packs/run-packs.js');

  const settings = await settingsFrom(options, io);
  const fixtures = selectCases(loadFixtures(options.pack, settings.guardrails.limits), options.only);
  const reviewer =
    options.answers === undefined
      ? await reviewerFrom(options, settings, io)
      : replayingReviewer(readRecording(path.resolve(io.cwd, options.answers)), settings);
  const recorder =
    options.record === undefined ? null : recordingReviewer(reviewer, path.resolve(io.cwd, options.record));
  const runs = await runFixtures(fixtures, recorder ?? reviewer);

  const waiting = waitingOf(runs);
  if (waiting.length > 0) {
    reportWaiting(waiting, options, io);
    return;
  }
  recorder?.save();
  if (!options.score)
    return reportDone(
      runs.filter(({ subject }) => subject.expected.refusal === undefined),
      io,
    );

  const replayed = options.answers !== undefined;
  const report = gradePacks(runs, settings.rubric);
  io.out(options.json ? inertJson({ replayed, ...report }, 2) : renderPackReport(report, replayed));
  io.exit(report.passed.count === report.passed.total ? 0 : EXIT_FELL_SHORT);
}

export function addCaseOptions(command: Command): Command {
  addModelOptions(command);
  return command
    .option('--only <names...>', 'only these cases, by id or alias')
    .option('--work <dir>', 'where fetched commits and exported trees are kept', path.join('.lazycoder', 'evals'))
    .option('--no-score', 'stop after the reviews, showing no label')
    .option('--json', 'print the report as JSON, with every claim');
}

export async function reviewerFrom(options: CaseOptions, settings: Settings, io: Io): Promise<Reviewer> {
  const modelFor = await modelFrom(options, settings, io);
  if (!modelFor && !options.offline) {
    throw new InputError('There is no model to measure. Set ANTHROPIC_API_KEY, or give --agent DIR or --offline.');
  }
  const apiKey = io.env.ANTHROPIC_API_KEY?.trim();
  return {
    settings,
    modelFor: modelFor ?? (() => null),
    credentials: apiKey ? [apiKey] : [],
    trees: options.agent === undefined ? null : path.resolve(io.cwd, options.work, 'trees'),
    onProgress: (done, cases) => io.progress(`Ran ${done} of ${cases} cases`),
  };
}

/** Like any other wait, except that the list says which case each request belongs to. */
export function reportWaiting(waiting: readonly Waiting[], { json }: CaseOptions, io: Io): void {
  const pending = waiting.map(({ alias, request: { requestFile, answerFile, problem } }) => ({
    case: alias,
    request: requestFile,
    answer: answerFile,
    problem,
  }));
  const list = json
    ? inertJson({ pending }, 2)
    : pending.map((entry) => inertLine(`${entry.case} ${entry.request}`)).join('\n');
  reportPending(
    waiting.map(({ request }) => request),
    { ...io, out: () => io.out(list) },
  );
}

/** Names cases by alias only, since whoever answered them reads this. */
export async function reportDone(runs: readonly CaseRun[], io: Io): Promise<void> {
  const { shortfallOf } = await import('../../evals/run-cases.js');
  const shortfalls = runs.flatMap(({ subject, result }) => {
    const shortfall = shortfallOf(result);
    return shortfall === null ? [] : `case ${subject.alias}: ${shortfall}`;
  });
  for (const shortfall of shortfalls) io.note(inertLine(shortfall));
  io.out('done');
  io.exit(shortfalls.length === 0 ? 0 : EXIT_FELL_SHORT);
}
