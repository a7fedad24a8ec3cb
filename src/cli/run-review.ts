import path from 'node:path';
import type { ReviewJob } from '../app/job.js';
import { previewChange } from '../app/preview-change.js';
import { reviewChange } from '../app/review-change.js';
import { InputError } from '../domain/errors.js';
import { EXIT_NO_VERDICT, exitCode } from '../domain/gate.js';
import { counted } from '../domain/text.js';
import { inertJson } from '../render/inert.js';
import { renderPreview } from '../render/preview.js';
import { renderTerminal } from '../render/terminal.js';
import { appendRecord, checkLogWritable } from '../store/decision-log.js';
import type { ReviewOptions } from './commands/review.js';
import { credentialsIn } from './explain.js';
import type { Io } from './io.js';
import { modelFrom, settingsFrom } from './model-options.js';
import { reportPending } from './pending.js';
import { readSubject, refuseJournalIn } from './subject.js';

const NO_KEY =
  'ANTHROPIC_API_KEY is not set, so only the detectors run. For the full review set it, or give --agent DIR to let a coding agent answer.';

export async function runReview(file: string | undefined, options: ReviewOptions, io: Io): Promise<void> {
  const settings = await settingsFrom(options, io);
  const { root, ...subject } = await readSubject(file, options, settings.guardrails.limits, io);
  const job: Omit<ReviewJob, 'model'> = {
    ...subject,
    description: null,
    settings,
    credentials: credentialsIn(io.env),
    onProgress: (done, units) => io.progress(`Reviewing: ${done} of ${counted(units, 'unit')} done`),
  };
  if (options.dryRun) {
    const preview = await previewChange(job);
    io.out(options.json ? inertJson(preview, 2) : renderPreview(preview, io.style));
    return io.exit(0);
  }

  const journal = options.agent ?? options.journal;
  if (journal !== undefined) refuseJournalIn(subject.change, path.resolve(io.cwd, journal), root ?? io.cwd);
  const log = options.log && path.resolve(io.cwd, options.log);
  if (log) await checkLogWritable(log);

  const modelFor = settings.mode === 'off' ? null : await modelFrom(options, settings, io);
  const lacksKey = !modelFor && !options.offline && settings.mode !== 'off';
  if (lacksKey) io.note(NO_KEY);

  const model = modelFor?.(root && `The files after the change are in ${root}.`) ?? null;
  const run = await reviewChange({ ...job, model });
  if (run.kind === 'pending') return reportPending(run.requests, io, options.json);
  if (run.kind === 'unanswered') throw new InputError(`Not reviewed. ${run.failure.message}`);

  const { record } = run;
  io.out(options.json ? inertJson(record, 2) : renderTerminal(record, io.style));
  if (log) await appendRecord(log, record);
  io.exit(lacksKey && record.findings.length === 0 ? EXIT_NO_VERDICT : exitCode(record));
}
