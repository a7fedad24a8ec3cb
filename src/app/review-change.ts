import { createDetectors } from '../detectors/detectors.js';
import type { Change, Description } from '../domain/change.js';
import type { ToolResults } from '../domain/check.js';
import { DETECTOR_UNIT } from '../domain/finding.js';
import type { ReviewRecord } from '../domain/record.js';
import { Budget } from '../review/ask/budget.js';
import { systemPrompt } from '../review/ask/prompt.js';
import { RepositoryView } from '../review/ask/repository-view.js';
import { toolsFor } from '../review/ask/tools.js';
import type { Claim } from '../review/claim.js';
import type { ReviewContext } from '../review/context.js';
import { NO_MEMORY, type Memory } from '../review/memory/memory.js';
import { schedule } from '../review/plan/plan.js';
import type { Failure, Model, Pending } from '../review/ports/model.js';
import type { Source } from '../review/ports/source.js';
import { prepare, type Prepared } from '../review/prepare/prepare.js';
import { rememberedAs } from '../review/reuse.js';
import { reviewUnits, type Halt, type ModelReview } from '../review/review-units.js';
import { SecondTier } from '../review/second-tier.js';
import { locateFindings, withStanding } from '../review/standing.js';
import type { Settings } from '../settings/settings.js';
import { assembleRecord } from './assemble-record.js';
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

async function scan({ head, model, settings, toolResults }: ReviewJob, prepared: Prepared): Promise<SecondTier> {
  const { coverage, files, redactor } = prepared;
  const off = settings.mode === 'off';
  const diagnostics = (toolResults?.diagnostics ?? []).map(async (diagnostic) => ({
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

/** One side of a change. `sha` is null for a tree that is not a commit. */
export interface Snapshot {
  source: Source;
  sha: string | null;
}

export interface ReviewJob {
  change: Change;
  description: Description | null;
  /** Both are null for a bare diff. */
  base: Snapshot | null;
  head: Snapshot | null;
  settings: Settings;
  /** Null runs the detectors alone. */
  model: Model | null;
  /** The run's own credentials, masked wherever they turn up. */
  credentials: string[];
  /** Carried into the record. */
  warnings: string[];
  /** For a pull request: what its last review left, or `NO_MEMORY`. Only then does `max-pr-cost` apply. */
  memory?: Memory;
  /** Without them, every configured check counts as not run. */
  toolResults?: ToolResults;
  onProgress?: (unitsDone: number, units: number) => void;
}

export type ReviewRun =
  | { kind: 'reviewed'; record: ReviewRecord; memory: Memory }
  /** Agent mode is waiting. */
  | { kind: 'pending'; requests: Pending[] }
  /** The provider answered nothing at all. */
  | { kind: 'unanswered'; failure: Failure };
