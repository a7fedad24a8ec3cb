import path from 'node:path';
import { credentialsIn } from '../app/credentials.js';
import { reviewChange, type ReviewJob, type ReviewRun } from '../app/review-change.js';
import { readToolResults } from '../app/tool-results.js';
import { InputError } from '../domain/errors.js';
import { EXIT_NO_VERDICT, exitCode } from '../domain/gate.js';
import type { ReviewRecord } from '../domain/record.js';
import { counted } from '../domain/text.js';
import { locateBase } from './checkout.js';
import type { ReviewOptions } from './commands/review.js';
import type { Io } from './io.js';
import { modelFrom } from './model-options.js';
import { readSubject, refuseJournalIn } from './subject.js';
import { settingsReader } from './team-settings.js';

/** All of a review but its model. `root` is the folder that holds the files after the change, if one is known. */
export type LocalJob = Omit<ReviewJob, 'model'> & { root: string | null };

interface LocalReview {
  run: ReviewRun;
  job: LocalJob;
  /** Only the detectors ran, though nobody asked for that. */
  lacksKey: boolean;
}

export async function readJob(file: string | undefined, options: ReviewOptions, io: Io): Promise<LocalJob> {
  if (file !== undefined && options.base !== undefined) throw new InputError('Give either a diff or --base, not both.');

  const base = options.base === undefined ? null : await locateBase(options.base, io.cwd);
  const readSettings = settingsReader(options, base, io);
  // The limits are needed to read the change, and the change to know which nested files apply.
  const { limits } = (await readSettings()).settings.guardrails;
  const subject = await readSubject(file, { base, tree: options.tree }, limits, io);
  const { change, head, root } = subject;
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
    ...subject,
    description: null,
    settings,
    toolResults,
    warnings: [...subject.warnings, ...warnings],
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
    const key = settings.provider === 'openai' ? 'OPENAI_API_KEY' : 'ANTHROPIC_API_KEY';
    io.note(
      `${key} is not set, so only the detectors run. For the full review set it, or give --agent DIR to let a coding agent answer.`,
    );
  }

  const model = modelFor?.(root && `The files after the change are in ${root}.`) ?? null;
  return { run: await reviewChange({ ...job, model }), job, lacksKey };
}

/** When the key is missing, silent detectors must not read as a pass. */
export function exitCodeOf(record: ReviewRecord, lacksKey: boolean): number {
  return lacksKey && record.findings.length === 0 ? EXIT_NO_VERDICT : exitCode(record);
}
