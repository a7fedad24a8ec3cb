import path from 'node:path';
import { credentialsIn } from '../app/credentials.js';
import { previewChange, reviewChange, type ReviewJob, type ReviewRun } from '../app/review-change.js';
import { readToolResults } from '../app/tool-results.js';
import { InputError } from '../domain/errors.js';
import { EXIT_NO_VERDICT, exitCode } from '../domain/gate.js';
import type { ReviewRecord } from '../domain/record.js';
import { counted } from '../domain/text.js';
import { inertJson, inertLine } from '../render/inert.js';
import { renderSarif } from '../render/sarif.js';
import { renderPreview } from '../render/terminal/preview.js';
import { renderTerminal } from '../render/terminal/review.js';
import { appendRecord, checkLogWritable } from '../store/decision-log.js';
import { locateBase, readLocalChange, refuseJournalIn } from './change.js';
import type { Io } from './io.js';
import { keyVariableOf, modelFrom, type ModelOptions } from './options.js';
import { checkOutputWritable, reportPending, writeOutput } from './output.js';
import { settingsReader } from './settings.js';

export interface ReviewOptions extends ModelOptions {
  base?: string;
  tree?: string;
  json?: boolean;
  log?: string;
  dryRun?: boolean;
  sarif?: string;
  checks?: string;
  diagnostics?: string[];
}

/** All of a review but its model. `root` is the folder that holds the files after the change, if one is known. */
export type LocalJob = Omit<ReviewJob, 'model'> & { root: string | null };

interface LocalReview {
  run: ReviewRun;
  job: LocalJob;
  /** Only the detectors ran, though nobody asked for that. */
  lacksKey: boolean;
}

export async function runReview(file: string | undefined, options: ReviewOptions, io: Io): Promise<void> {
  const [log, sarif] = [options.log, options.sarif].map((given) => given && path.resolve(io.cwd, given));
  if (log) await checkLogWritable(log);
  if (sarif) await checkOutputWritable(sarif, '--sarif');

  const { run, lacksKey } = await reviewOnce(file, options, io);
  if (run.kind === 'pending') {
    reportPending(run.requests, io, options.json);
    return;
  }
  if (run.kind === 'unanswered') throw new InputError(`Not reviewed. ${run.failure.message}`);

  const { record } = run;
  io.out(options.json ? inertJson(record, 2) : renderTerminal(record, io.style));
  if (log) await appendRecord(log, record);
  if (sarif) await writeOutput(sarif, '--sarif', `${inertJson(renderSarif(record), 2)}\n`);
  io.exit(exitCodeOf(record, lacksKey));
}

export async function runPreview(file: string | undefined, options: ReviewOptions, io: Io): Promise<void> {
  const job = await readJob(file, options, io);
  const preview = await previewChange(job);
  for (const warning of job.warnings) io.note(inertLine(warning));
  io.out(options.json ? inertJson(preview, 2) : renderPreview(preview, io.style));
  io.exit(0);
}

async function readJob(file: string | undefined, options: ReviewOptions, io: Io): Promise<LocalJob> {
  if (file !== undefined && options.base !== undefined) throw new InputError('Give either a diff or --base, not both.');

  const base = options.base === undefined ? null : await locateBase(options.base, io.cwd);
  const readSettings = settingsReader(options, base, io);
  // The limits are needed to read the change, and the change to know which nested files apply.
  const { limits } = (await readSettings()).settings.guardrails;
  const local = await readLocalChange(file, { base, tree: options.tree }, limits, io);
  const { change, head, root } = local;
  const { settings, warnings } = await readSettings({ change, head: head?.source ?? null });
  const toolResults = await readToolResults({
    resultFile: options.checks && path.resolve(io.cwd, options.checks),
    sarifFiles: (options.diagnostics ?? []).map((sarif) => path.resolve(io.cwd, sarif)),
    checks: settings.checks,
    headSha: head?.sha ?? null,
    root,
    paths: change.files.map((changed) => changed.path),
  });
  return {
    ...local,
    settings,
    toolResults,
    warnings: [...local.warnings, ...warnings],
    credentials: credentialsIn(io.env),
    onProgress: (done, units) => io.progress(`Reviewing: ${done} of ${counted(units, 'unit')} done`),
  };
}

/** One whole review, from its options to its run. The result is not printed, logged or turned into an exit code. */
export async function reviewOnce(file: string | undefined, options: ReviewOptions, io: Io): Promise<LocalReview> {
  const job = await readJob(file, options, io);
  const { settings, root } = job;
  const journal = options.agent ?? options.journal;
  if (journal !== undefined) refuseJournalIn(job.change, path.resolve(io.cwd, journal), root ?? io.cwd);

  const modelFor = settings.mode === 'off' ? null : await modelFrom(options, settings, io);
  const lacksKey = !modelFor && !options.offline && settings.mode !== 'off';
  if (lacksKey) {
    io.note(
      `${keyVariableOf(settings)} is not set, so only the detectors run. For the full review set it, or give --agent DIR to let a coding agent answer.`,
    );
  }

  const model = modelFor?.(root && `The files after the change are in ${root}.`) ?? null;
  return { run: await reviewChange({ ...job, model }), job, lacksKey };
}

/** When the key is missing, silent detectors must not read as a pass. */
export function exitCodeOf(record: ReviewRecord, lacksKey: boolean): number {
  return lacksKey && record.findings.length === 0 ? EXIT_NO_VERDICT : exitCode(record);
}
