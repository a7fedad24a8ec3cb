import { createDetectors } from '../detectors/detectors.js';
import { DETECTOR_UNIT } from '../domain/finding.js';
import { Budget } from '../review/budget.js';
import type { Claim } from '../review/claim.js';
import type { ReviewContext } from '../review/context.js';
import { NO_MEMORY } from '../review/memory.js';
import type { Model } from '../review/model.js';
import { systemPrompt } from '../review/prompts/system.js';
import { RepositoryView } from '../review/repository-view.js';
import { rememberedAs } from '../review/reuse.js';
import { reviewUnits, type Halt, type ModelReview } from '../review/review-units.js';
import { schedule } from '../review/schedule.js';
import { SecondTier } from '../review/second-tier.js';
import { locateFindings, withStanding } from '../review/standing.js';
import { toolsFor } from '../review/tools.js';
import { assembleRecord } from './assemble-record.js';
import type { ReviewJob, ReviewRun } from './job.js';
import { prepare, type Prepared } from './prepare.js';
import { spendingCap } from './spending-cap.js';

/** The whole review, from a change to its record. The Action, the CLI and the evals all come through here. */
export async function reviewChange(job: ReviewJob): Promise<ReviewRun> {
  const startedAt = new Date();
  const { model, settings, memory = NO_MEMORY } = job;
  const prepared = await prepare(job);
  const secondTier = await scan(job, prepared);
  const standing = locateFindings(memory, prepared.toReview, settings.rubric, settings.policy);

  const review = model ? await askModel(job, model, prepared, { secondTier, standing }) : null;
  if (review && review.kind !== 'answered') return review;

  const settled = review
    ? secondTier.settled
    : withStanding(secondTier.settled, { id: DETECTOR_UNIT, files: prepared.toReview }, standing);
  const whole: ModelReview = {
    kind: 'answered',
    reviews: review?.reviews ?? [],
    rulings: [...settled, ...(review?.rulings ?? [])],
    calls: review?.calls ?? [],
    warnings: [...job.warnings, ...(review?.warnings ?? [])],
    answers: review?.answers ?? { units: memory.units, merge: memory.merge },
  };
  return { kind: 'reviewed', ...(await assembleRecord(job, prepared, whole, startedAt)) };
}

async function scan({ head, model, settings, observations }: ReviewJob, prepared: Prepared): Promise<SecondTier> {
  const { coverage, files, redactor } = prepared;
  const off = settings.mode === 'off';
  const diagnostics = (observations?.diagnostics ?? []).map(async (diagnostic) => ({
    ...diagnostic,
    message: await redactor.text(diagnostic.message),
  }));
  return SecondTier.scan(createDetectors(head?.source ?? null), {
    coverage: off ? [] : coverage,
    masked: off ? [] : files,
    diagnostics: await Promise.all(diagnostics),
    rubric: settings.rubric,
    policy: settings.policy,
    alone: model === null,
  });
}

function askModel(
  job: ReviewJob,
  model: Model,
  prepared: Prepared,
  known: { secondTier: SecondTier; standing: Claim[] },
): Promise<ModelReview | Halt> {
  const { settings, head, memory = NO_MEMORY } = job;
  const { rubric, maxTokens, draftEffort, reviewEffort, guardrails } = settings;
  const { background, redactor, files, toReview } = prepared;
  const context: ReviewContext = {
    respondent: { model, system: systemPrompt(rubric, background.policy.guidance), tools: toolsFor(rubric), maxTokens },
    rubric,
    draftEffort,
    reviewEffort,
    limits: guardrails.limits,
    background,
    view: head && new RepositoryView(head.source, redactor, files),
    memory,
    ...known,
  };
  const units = schedule(toReview, {
    unitTokens: guardrails.limits.unit_tokens,
    policy: settings.policy,
    earlier: memory.units,
    isUnchanged: (unit) => rememberedAs(unit, context) !== undefined,
    suspects: new Set(known.secondTier.suspicions.map(({ location }) => location.file)),
  });
  return reviewUnits(
    units,
    context,
    new Budget(spendingCap(settings, model, job.memory?.dollars), model),
    job.onProgress,
  );
}
