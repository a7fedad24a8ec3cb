import path from 'node:path';
import { Option, type Command } from 'commander';
import { InputError } from '../../domain/errors.js';
import { inertJson } from '../../render/inert.js';
import { makeIgnoredFolder } from '../../store/ignored-folder.js';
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

interface EvalOptions extends CaseOptions {
  pack?: string;
  saveAnswers?: string;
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
    .option('--save-answers <file>', "save the model's answers")
    .addOption(
      new Option('--answers <file>', 'replay saved answers').conflicts([
        'saveAnswers',
        'agent',
        'agentCommand',
        'journal',
        'offline',
      ]),
    );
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
  const { renderReports, writeReports } = await import('../../evals/written/score.js');
  const { loadSuite } = await import('../../evals/written/scenario.js');
  const { scoreReviews } = await import('../../evals/written/score.js');

  const suite = loadSuite(options.scenarios === undefined ? undefined : path.resolve(io.cwd, options.scenarios));
  const scenarios = scoreReviews(path.resolve(io.cwd, reviews), suite);
  const folder = path.resolve(io.cwd, options.reports ?? DEFAULT_REPORTS);
  if (options.reports === undefined) await makeIgnoredFolder(folder);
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
  const { renderPackReport } = await import('../../evals/packs/grade.js');
  const { loadFixtures, runFixtures } = await import('../../evals/packs/fixture.js');

  const answersFile = options.saveAnswers === undefined ? null : path.resolve(io.cwd, options.saveAnswers);
  if (answersFile) await checkOutputWritable(answersFile, '--save-answers');

  const settings = await settingsFrom(options, io);
  const fixtures = selectCases(loadFixtures(options.pack, settings.guardrails.limits), options.only);
  const reviewer =
    options.answers === undefined
      ? await reviewerFrom(options, settings, io)
      : replayingReviewer(readRecording(path.resolve(io.cwd, options.answers)), settings);
  const recorder = answersFile === null ? null : recordingReviewer(reviewer, answersFile);
  const runs = await runFixtures(fixtures, recorder ?? reviewer);

  const waiting = waitingOf(runs);
  if (waiting.length > 0) {
    reportWaiting(waiting, options, io);
    return;
  }
  if (recorder) await writeOutput(recorder.file, '--save-answers', recorder.contents());
  if (!options.score) {
    const reviewable = runs.filter(({ subject }) => subject.expected.refusal === undefined);
    return reportDone(reviewable, io);
  }

  const replayed = options.answers !== undefined;
  const report = gradePacks(runs, settings.rubric);
  io.out(options.json ? inertJson({ replayed, ...report }, 2) : renderPackReport(report, replayed));
  io.exit(report.passed.count === report.passed.total ? 0 : EXIT_FELL_SHORT);
}
