import path from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../../domain/errors.js';
import { inertJson } from '../../render/inert.js';
import type { Model } from '../../review/ports/model.js';
import type { Settings } from '../../settings/settings.js';
import {
  addCaseOptions,
  EXIT_FELL_SHORT,
  reportDone,
  reportWaiting,
  reviewerFrom,
  type CaseOptions,
} from '../cases.js';
import type { Io } from '../io.js';
import { modelFrom, settingsFrom } from '../options.js';

interface RunOptions extends CaseOptions {
  part?: string;
  clones?: string;
  remote: string;
  bare?: boolean;
  judge?: string;
  log?: string;
}

const FILE_HELP = 'a corpus, one JSON object a line (default: the one that ships)';

export function addCorpusCommand(program: Command, io: Io): void {
  const corpus = program.command('corpus').description('measure the reviewer on real, labelled changes');
  corpus
    .command('prove')
    .description("check the corpus's shape and the threshold logic, offline")
    .argument('[file]', FILE_HELP)
    .action((file: string | undefined) => prove(file, io));

  const run = corpus
    .command('run')
    .description('review the changes of a corpus and score the reviews')
    .argument('[file]', FILE_HELP)
    .option('--part <part>', 'only this part: tuning or test')
    .option('--clones <dir>', 'read commits from the clones at <dir>/owner/name, and fetch nothing')
    .option('--remote <url>', 'fetch commits from <url>/owner/name', 'https://github.com')
    .option('--bare', 'review each diff without its repository')
    .option('--judge <dir>', 'have an agent judge the findings, through this folder')
    .option('--log <file>', 'append each record to a decision log');
  addCaseOptions(run).action((file: string | undefined, options: RunOptions) => runCorpus(file, options, io));
}

async function prove(file: string | undefined, io: Io): Promise<void> {
  const { proveCorpus } = await import('../../evals/corpus/prove.js');
  const { ownCorpusFile, readCorpus } = await import('../../evals/corpus/rows.js');
  const { evalsConfig } = await import('../../evals/evals-config.js');

  const corpus = path.resolve(io.cwd, file ?? ownCorpusFile());
  const { summary, checks } = proveCorpus(await readCorpus(corpus), corpus === ownCorpusFile(), evalsConfig());
  io.out([summary, ...checks.map(({ claim, holds }) => `${holds ? 'ok  ' : 'FAIL'} ${claim}`)].join('\n'));
  io.exit(checks.every(({ holds }) => holds) ? 0 : EXIT_FELL_SHORT);
}

async function runCorpus(file: string | undefined, options: RunOptions, io: Io): Promise<void> {
  const { selectCases } = await import('../../evals/case.js');
  const { corpusCase } = await import('../../evals/corpus/corpus-case.js');
  const { renderCorpusReport } = await import('../../evals/corpus/render-report.js');
  const { ownCorpusFile, readCorpus, rowsOfPart } = await import('../../evals/corpus/rows.js');
  const { scoreCorpus } = await import('../../evals/corpus/score.js');
  const { evalsConfig } = await import('../../evals/evals-config.js');
  const { recordOf, runCases, waitingOf } = await import('../../evals/run-cases.js');
  const { appendRecord, checkLogWritable } = await import('../../store/decision-log.js');

  const resolve = (given: string) => path.resolve(io.cwd, given);
  const settings = await settingsFrom(options, io);
  const config = evalsConfig();
  const access = {
    clones: options.clones === undefined ? null : resolve(options.clones),
    remote: options.remote.includes(':') ? options.remote : resolve(options.remote),
    work: resolve(options.work),
    bare: options.bare === true,
    limits: settings.guardrails.limits,
  };
  const rows = rowsOfPart(await readCorpus(resolve(file ?? ownCorpusFile())), options.part);
  const cases = selectCases(
    rows.map((row) => corpusCase(row, access)),
    options.only,
  );
  const reviewer = await reviewerFrom(options, settings, io);
  const judge = options.score ? await judgeFrom(options, settings, io) : null;
  const log = options.log === undefined ? null : resolve(options.log);
  if (log !== null) await checkLogWritable(log);

  const runs = await runCases(cases, reviewer);
  const waiting = waitingOf(runs);
  if (waiting.length > 0) {
    reportWaiting(waiting, options, io);
    return;
  }
  const scored = options.score ? await scoreCorpus(runs, { judge, settings, config, bare: access.bare }) : null;
  if (scored && 'waiting' in scored) {
    reportWaiting(scored.waiting, options, io);
    return;
  }

  if (log !== null)
    for (const record of runs.flatMap(({ result }) => recordOf(result) ?? [])) await appendRecord(log, record);
  if (!scored) return reportDone(runs, io);
  io.out(options.json ? inertJson(scored.report, 2) : renderCorpusReport(scored.report));
  io.exit(scored.report.changes.every(({ problem }) => problem === null) ? 0 : EXIT_FELL_SHORT);
}

/** A judge's requests hold the labels, so they stay out of the folder that the reviewing agent reads. */
async function judgeFrom(options: RunOptions, settings: Settings, io: Io): Promise<Model | null> {
  const { agent, judge } = options;
  const folder = (given: string) => path.resolve(io.cwd, given) + path.sep;
  if (agent !== undefined && (judge === undefined || folder(judge).startsWith(folder(agent)))) {
    throw new InputError(
      "The judge's requests hold the labels. Give --judge DIR outside the --agent folder, or --no-score.",
    );
  }
  const judgeOptions = judge === undefined ? options : { ...options, agent: judge, journal: undefined, offline: false };
  return (await modelFrom(judgeOptions, settings, io))?.(null) ?? null;
}
