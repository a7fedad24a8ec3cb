import path from 'node:path';
import { previewChange } from '../app/preview-change.js';
import { InputError } from '../domain/errors.js';
import { inertJson, inertLine } from '../render/inert.js';
import { renderSarif } from '../render/sarif.js';
import { renderPreview } from '../render/terminal/preview.js';
import { renderTerminal } from '../render/terminal/review.js';
import { appendRecord, checkLogWritable } from '../store/decision-log.js';
import type { ReviewOptions } from './commands/review.js';
import type { Io } from './io.js';
import { checkOutputWritable, writeOutput } from './output-file.js';
import { reportPending } from './pending.js';
import { exitCodeOf, readJob, reviewOnce } from './review-once.js';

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
