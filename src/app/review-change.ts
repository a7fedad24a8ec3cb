import { createDetectors } from '../detectors/detectors.js';
import { counted } from '../domain/text.js';
import type { ReviewContext } from '../review/context.js';
import type { Model } from '../review/model.js';
import { systemPrompt } from '../review/prompts/system.js';
import { RepositoryView } from '../review/repository-view.js';
import { reviewUnits, type ModelReview } from '../review/review-units.js';
import { SecondTier } from '../review/second-tier.js';
import { toolsFor } from '../review/tools.js';
import { assembleRecord } from './assemble-record.js';
import type { ReviewJob, ReviewRun } from './job.js';
import { prepare, type Prepared } from './prepare.js';

const NOT_ASKED: ModelReview = { kind: 'answered', reviews: [], rulings: [], calls: [], warnings: [] };

/** The whole review, from a change to its record. The Action, the CLI and the evals all come through here. */
export async function reviewChange(job: ReviewJob): Promise<ReviewRun> {
  const startedAt = new Date();
  const { model, settings } = job;
  const prepared = await prepare(job);
  const secondTier = await SecondTier.scan(
    createDetectors(job.head?.source ?? null),
    settings.mode === 'off' ? [] : prepared.coverage,
    prepared.files,
    { rubric: settings.rubric, alone: model === null },
  );

  const review = model
    ? await reviewUnits(prepared.units, contextFor(job, model, prepared, secondTier), job.onProgress)
    : NOT_ASKED;
  if (review.kind !== 'answered') return review;

  const rulings = [...secondTier.established, ...review.rulings];
  const warnings = [...job.warnings, ...review.warnings, ...homelessWarning(secondTier)];
  return { kind: 'reviewed', record: await assembleRecord(job, prepared, { ...review, rulings, warnings }, startedAt) };
}

function contextFor(
  { settings, head }: ReviewJob,
  model: Model,
  prepared: Prepared,
  secondTier: SecondTier,
): ReviewContext {
  const { rubric, maxTokens, draftEffort, reviewEffort } = settings;
  return {
    respondent: { model, system: systemPrompt(rubric), tools: toolsFor(rubric), maxTokens },
    rubric,
    mode: settings.mode === 'separate' ? 'separate' : 'self',
    draftEffort,
    reviewEffort,
    limits: settings.guardrails.limits,
    background: prepared.background,
    view: head && new RepositoryView(head.source, prepared.redactor, prepared.files),
    secondTier,
  };
}

function homelessWarning({ homeless }: SecondTier): string[] {
  const codes = [...new Set(homeless.map(({ code }) => code))].join(', ');
  return codes
    ? [`The rubric has no rule for ${counted(homeless.length, 'detection')} (${codes}), so none is reported.`]
    : [];
}
