import { randomUUID } from 'node:crypto';
import { buildRecord, DETECTOR_UNIT, type FileEntry, type RecordDraft, type ReviewRecord } from '../domain/record.js';
import { rubricSha256 } from '../domain/rubric.js';
import { totalUsage } from '../domain/usage.js';
import { engineVersion } from '../install/package-root.js';
import { compileDossier } from '../review/dossier.js';
import { deriveOutcomes } from '../review/outcomes.js';
import { isUnanswered, type ModelReview } from '../review/review-units.js';
import type { ReviewJob } from './job.js';
import { maskProse } from './mask-prose.js';
import { fileEntry, type Prepared } from './prepare.js';

export async function assembleRecord(
  job: ReviewJob,
  prepared: Prepared,
  review: ModelReview,
  startedAt: Date,
): Promise<ReviewRecord> {
  const { model, settings } = job;
  const { rubric, mode } = settings;
  const offline = model === null && mode !== 'off';
  const files = fileEntries(prepared, review, offline);
  const dossier = compileDossier(review.rulings, prepared.files, rubric);

  const scanned = new Set([
    ...files.filter(({ status }) => offline && status === 'reviewed').map(({ path }) => path),
    ...dossier.findings.filter(({ unit }) => unit === DETECTOR_UNIT).map(({ location }) => location.file),
  ]);
  const draft: RecordDraft = {
    run_id: randomUUID(),
    engine_version: engineVersion(),
    provider: model?.provider ?? null,
    model: model?.id ?? null,
    mode,
    offline,
    started_at: startedAt.toISOString(),
    finished_at: new Date().toISOString(),
    base_sha: job.base?.sha ?? null,
    head_sha: job.head?.sha ?? null,
    diff_sha256: job.change.sha256,
    rubric_sha256: rubricSha256(rubric),
    rubric: rubric.map(({ id, category, severity_if_unjustified }) => ({
      id,
      category,
      severity: severity_if_unjustified,
    })),
    units: [
      ...review.reviews.map(({ unit, rules }) => ({
        id: unit.id,
        files: unit.files.map(({ path }) => path),
        rules: [...rules.keys()],
      })),
      ...(scanned.size > 0 ? [{ id: DETECTOR_UNIT, files: [...scanned], rules: [] }] : []),
    ],
    files,
    ...deriveOutcomes(review.reviews, review.rulings, dossier.findings, rubric),
    ...dossier,
    lookups: review.reviews.flatMap(({ lookups }) => lookups),
    warnings: review.warnings,
    usage: totalUsage(review.calls),
  };
  return buildRecord(await maskProse(draft, prepared.redactor));
}

/** A file is called reviewed only if each of its units got an answer. */
function fileEntries({ coverage }: Prepared, { reviews }: ModelReview, offline: boolean): FileEntry[] {
  const unanswered = new Set(reviews.filter(isUnanswered).flatMap(({ unit }) => unit.files.map(({ path }) => path)));
  return coverage.map(fileEntry).map((entry) => {
    if (unanswered.has(entry.path)) return { ...entry, status: 'unreviewed', reason: 'the model gave no answer' };
    return offline && entry.status === 'reviewed' ? { ...entry, reason: 'detectors only' } : entry;
  });
}
