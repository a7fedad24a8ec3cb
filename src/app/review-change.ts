import { randomUUID } from 'node:crypto';
import { createDetectors } from '../detectors/detectors.js';
import { createRedactor } from '../detectors/secrets/redactor.js';
import type { FileChange } from '../domain/change.js';
import { modelInfo } from '../domain/model-catalog.js';
import type { Preview } from '../domain/preview.js';
import type { ReviewRecord } from '../domain/record.js';
import { engineVersion } from '../install/package-root.js';
import { Budget } from '../review/ask/budget.js';
import { notingWarnings } from '../review/ask/conversation.js';
import { briefFor, viewOf } from '../review/brief.js';
import { maskFiles } from '../review/mask.js';
import { readMemory, writeMemory } from '../review/memory/edges.js';
import { NO_MEMORY, type Memory } from '../review/memory/memory.js';
import { runPipeline, type Halt, type Job } from '../review/pipeline.js';
import type { Model } from '../review/ports/model.js';
import { prepare, toReview } from '../review/prepare/prepare.js';
import { preview } from '../review/preview.js';
import { answerQuestion, type Question } from '../review/question.js';
import type { Settings } from '../settings/settings.js';
import { spendingCap } from './spending-cap.js';

export interface ReviewJob extends Job {
  settings: Settings;
  /** The run's own credentials, masked wherever they turn up. */
  credentials: string[];
  /** For a pull request: what its last review left, or `NO_MEMORY`. Only then does `max-pr-cost` apply. */
  memory?: Memory;
  pull?: { repository: string; number: number };
  now?: () => Date;
}

export type ReviewRun = { kind: 'reviewed'; record: ReviewRecord; memory: Memory } | Halt;

/** The whole review, from a change to its record. The Action, the CLI and the evals all come through here. */
export async function reviewChange(job: ReviewJob): Promise<ReviewRun> {
  const { head, model, settings, credentials, memory = NO_MEMORY, now = () => new Date() } = job;
  const started_at = now().toISOString();
  const redactor = createRedactor(credentials);
  const warnings = new Set<string>();

  const run = await runPipeline(
    { ...job, model: model && notingWarnings(model, warnings) },
    {
      detectors: createDetectors(head?.source ?? null),
      redactor,
      earlier: readMemory(memory, head?.sha ?? null),
      cap: spendingCap(settings, model, job.memory?.dollars),
      stamp: () => ({
        run_id: randomUUID(),
        engine_version: engineVersion(),
        repository: job.pull?.repository ?? null,
        pull_request: job.pull?.number ?? null,
        started_at,
        finished_at: now().toISOString(),
      }),
    },
  );
  if (run.kind !== 'reviewed') return run;
  for (const warning of run.reviews.flatMap((review) => review.warnings ?? [])) warnings.add(warning);
  // Sorted, because the order in which answers arrive must change nothing.
  const record = { ...run.record, warnings: [...run.record.warnings, ...[...warnings].sort()] };
  return { kind: 'reviewed', record, memory: await writeMemory(memory, run, redactor) };
}

/** The change as a model would be shown it. */
async function briefOn(job: Omit<ReviewJob, 'model'>) {
  const { change, description, base, head, settings, credentials } = job;
  const redactor = createRedactor(credentials);
  const sides = { base: base?.source ?? null, head: head?.source ?? null };
  const files = await prepare(change, sides, settings, { detectors: createDetectors(sides.head), redactor });
  const view = viewOf(head, files, redactor);
  const brief = await briefFor(settings, { description, month: head?.month, files, view }, redactor);
  return { files, brief, redactor };
}

/** Answers a question about a change, under the caps of its review. */
export async function askAboutChange(job: ReviewJob & { model: Model }, question: Question) {
  const { settings, model, memory } = job;
  const { files, brief, redactor } = await briefOn(job);
  const budget = new Budget(spendingCap(settings, model, memory?.dollars), settings.maxTokens, 1);
  return answerQuestion(question, toReview(files), { ...brief, model }, budget, redactor);
}

/** What a review would do and cost, with no model asked. */
export async function previewChange(job: Omit<ReviewJob, 'model'>): Promise<Preview> {
  const { settings } = job;
  const { files, brief } = await briefOn(job);
  const { provider, model: id, catalog } = settings;
  return preview(
    files,
    brief,
    { id, info: modelInfo(catalog, id) },
    spendingCap(settings, { provider, id }, undefined),
  );
}

/** Masks files as a review would, and gives the redactor that has met their secrets. */
export async function maskTogether(files: readonly FileChange[], credentials: readonly string[]) {
  const redactor = createRedactor(credentials);
  return { files: await maskFiles(files, redactor), redactor };
}
