import { randomUUID } from 'node:crypto';
import { buildRecord } from '../domain/build-record.js';
import { CHECK_UNIT, DETECTOR_UNIT, type Finding } from '../domain/finding.js';
import type { FileEntry, RecordDraft, ReviewRecord } from '../domain/record.js';
import { rubricSha256 } from '../domain/rubric.js';
import { totalUsage } from '../domain/usage.js';
import { engineVersion } from '../install/package-root.js';
import { compileDossier } from '../review/dossier.js';
import { accountForChecks, findingsOfChecks } from '../review/failed-checks.js';
import { compareWithMemory } from '../review/history.js';
import { memorySchema, NO_MEMORY, type Memory } from '../review/memory/memory.js';
import { deriveOutcomes } from '../review/outcomes.js';
import { pathsOf } from '../review/plan/pack.js';
import { fileEntry, type Prepared } from '../review/prepare/prepare.js';
import type { ModelReview } from '../review/review-units.js';
import { seenIn } from '../review/seen.js';
import { checkFixes } from './check-fixes.js';
import { maskProse } from './mask-prose.js';
import type { ReviewJob } from './review-change.js';

/** Writes down a finished review: the record for its readers, and the memory for the next run. */
export async function assembleRecord(
  job: ReviewJob,
  prepared: Prepared,
  review: ModelReview,
  startedAt: Date,
): Promise<{ record: ReviewRecord; memory: Memory }> {
  const { model, settings, memory = NO_MEMORY } = job;
  const { rubric, mode } = settings;
  const { rulings } = review;
  const offline = model === null && mode !== 'off';
  const entries = fileEntries(prepared, review, offline);
  const checks = mode === 'off' ? [] : accountForChecks(settings.checks, job.toolResults?.checks ?? []);

  const compiled = compileDossier(rulings, prepared.files, rubric);
  const findings = [
    ...(await checkFixes(compiled.findings, job.head, prepared.redactor)),
    ...findingsOfChecks(settings.checks, checks, compiled.findings, rubric),
  ];
  const history = compareWithMemory(
    { dossier: { ...compiled, findings }, rulings, files: prepared.files, entries, checks },
    memory,
  );

  const head_sha = job.head?.sha ?? null;
  const [accepted, requested] = [forCommit(memory.accepted, head_sha), forCommit(memory.requested, head_sha)];
  const usage = totalUsage(review.calls);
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
    head_sha,
    diff_sha256: job.change.sha256,
    rubric_sha256: rubricSha256(rubric),
    rubric: rubric.map(({ id, category, severity_if_unjustified }) => ({
      id,
      category,
      severity: severity_if_unjustified,
    })),
    gate: { fail_on: settings.failOn ?? null, requested_by: requested?.who ?? null, accepted },
    settings: settings.provenance,
    units: plannedUnits(review, offline ? entries : [], history.dossier.findings),
    files: entries,
    ...deriveOutcomes(review.reviews, rulings, history.dossier.findings, rubric),
    ...history.dossier,
    checks,
    lookups: review.reviews.flatMap(({ lookups }) => lookups),
    warnings: review.warnings,
    usage,
  };

  const dollars = memory.dollars + review.calls.reduce((sum, call) => sum + (call.dollars ?? 0), 0);
  const next: Memory = { ...memory, ...review.answers, ...history.memory, head_sha, dollars, accepted, requested };
  let seen: Memory['seen'] | undefined;
  return {
    record: buildRecord(await maskProse(draft, prepared.redactor)),
    memory: {
      ...memorySchema.parse(await maskProse(next, prepared.redactor)),
      // Hashing every line is left until a caller keeps the memory.
      get seen() {
        return (seen ??= seenIn(prepared.files, draft));
      },
    },
  };
}

function forCommit<T extends { sha: string }>(decision: T | null, sha: string | null): T | null {
  return decision?.sha === sha ? decision : null;
}

/** A file is called reviewed only if each of its units got an answer. */
function fileEntries({ coverage }: Prepared, { reviews }: ModelReview, offline: boolean): FileEntry[] {
  const gaps = new Map(
    reviews.flatMap(({ unit, setback }) => (setback ? pathsOf(unit).map((path) => [path, setback.kind]) : [])),
  );
  return coverage.map(fileEntry).map((entry) => {
    const gap = gaps.get(entry.path);
    if (gap)
      return {
        ...entry,
        status: 'unreviewed',
        reason: gap === 'over-budget' ? 'over the cap on spending' : 'the model gave no answer',
      };
    return offline && entry.status === 'reviewed' ? { ...entry, reason: 'detectors only' } : entry;
  });
}

function plannedUnits(
  { reviews }: ModelReview,
  scanned: readonly FileEntry[],
  findings: readonly Finding[],
): RecordDraft['units'] {
  const detected = new Set([
    ...scanned.filter(({ status }) => status === 'reviewed').map(({ path }) => path),
    ...findings.filter(({ unit }) => unit === DETECTOR_UNIT).map(({ location }) => location.file),
  ]);
  const unplanned = { rules: [], mode: null, reused: false };
  return [
    ...reviews.map(({ unit, rules, mode, reused }) => ({
      id: unit.id,
      files: pathsOf(unit),
      rules: [...rules.keys()],
      mode,
      reused,
    })),
    ...(detected.size > 0 ? [{ id: DETECTOR_UNIT, files: [...detected], ...unplanned }] : []),
    ...(findings.some(({ unit }) => unit === CHECK_UNIT) ? [{ id: CHECK_UNIT, files: [], ...unplanned }] : []),
  ];
}
