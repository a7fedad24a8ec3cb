import { linesOf } from '../domain/change.js';
import { CHECK_UNIT, DETECTOR_UNIT, type Finding } from '../domain/finding.js';
import {
  NO_CODE_DETECTOR,
  type FileEntry,
  type RecordDraft,
  type RuleError,
  type RuleResult,
} from '../domain/record.js';
import type { ReviewSettings } from '../domain/review-settings.js';
import { rubricSha256, type Rubric } from '../domain/rubric.js';
import { collapseSpace } from '../domain/text.js';
import { outcomeKey } from '../domain/verdict.js';
import type { Decided } from './candidate.js';
import type { Detectors } from './ports/detectors.js';
import type { Model } from './ports/model.js';
import { fileEntry, type PreparedFile } from './prepare/prepare.js';
import { answerTo, pathsOf, type UnitReview } from './unit.js';

export type Stamp = Pick<
  RecordDraft,
  'run_id' | 'engine_version' | 'started_at' | 'finished_at' | 'repository' | 'pull_request'
>;

/** Who reviewed, and by what. */
export function describeSetup({ mode, rubric, provenance }: ReviewSettings, model: Model | null) {
  return {
    provider: model?.provider ?? null,
    model: model?.id ?? null,
    mode,
    offline: model === null && mode !== 'off',
    rubric_sha256: rubricSha256(rubric),
    rubric: rubric.map(({ id, category, severity_if_unjustified: severity }) => ({ id, category, severity })),
    settings: provenance,
  };
}

/** What was planned and what was read. A file is called reviewed only if each of its units got an answer. */
export function describeCoverage(
  prepared: readonly PreparedFile[],
  reviews: readonly UnitReview[],
  findings: readonly Finding[],
  rubric: Rubric,
  /** Given when they are all that ran. */
  offline: Detectors | null,
): Pick<RecordDraft, 'units' | 'files'> {
  const gaps = new Map(
    reviews.flatMap(({ unit, setback }) => (setback ? pathsOf(unit).map((path) => [path, setback.kind]) : [])),
  );
  const files = prepared.map(fileEntry).map((entry): FileEntry => {
    const gap = gaps.get(entry.path);
    const reason = gap === 'over-budget' ? 'over the cap on spending' : 'the model gave no answer';
    if (gap) return { ...entry, status: 'unreviewed', reason };
    if (!offline || entry.status !== 'reviewed') return entry;
    return { ...entry, reason: offline.readsCode(entry.path) ? 'detectors only' : NO_CODE_DETECTOR };
  });

  const unasked = findings.filter(({ unit }) => unit === DETECTOR_UNIT);
  const scanned = new Set([
    ...files.filter(({ status }) => offline && status === 'reviewed').map(({ path }) => path),
    ...unasked.filter(({ placement }) => placement === 'diff').map(({ location }) => location.file),
  ]);
  const unplanned = { rules: [], mode: null, reused: false };
  const units = [
    ...reviews.map(({ unit, reused }) => ({
      id: unit.id,
      files: pathsOf(unit),
      rules: rubric.map(({ id }) => id).filter((id) => !unit.rulesOff.includes(id)),
      mode: unit.mode,
      reused,
    })),
    ...(scanned.size + unasked.length > 0 ? [{ id: DETECTOR_UNIT, files: [...scanned], ...unplanned }] : []),
    ...(findings.some(({ unit }) => unit === CHECK_UNIT) ? [{ id: CHECK_UNIT, files: [], ...unplanned }] : []),
  ];
  return { units, files };
}

const SUMMARY_SENTENCES = 3;

/** Each unit knows of the others, so the one that shows most speaks for the change. */
export function summaryOf(reviews: readonly UnitReview[]): string | null {
  const size = ({ unit }: UnitReview) => unit.files.flatMap(linesOf).length;
  const [largest] = reviews.filter(({ summary }) => summary !== '').sort((a, b) => size(b) - size(a));
  if (!largest) return null;
  const sentences = new Intl.Segmenter('en', { granularity: 'sentence' }).segment(collapseSpace(largest.summary));
  const kept = [...sentences].slice(0, SUMMARY_SENTENCES).map(({ segment }) => segment);
  return kept.join('').trim();
}

/** Only findings fail a rule; a rule with an error or an unresolved candidate is never answered otherwise. */
export function deriveOutcomes(
  reviews: readonly UnitReview[],
  decided: readonly Decided[],
  rubric: Rubric,
): Pick<RecordDraft, 'rule_results' | 'rule_errors'> {
  const failed = new Set(decided.filter(({ kind }) => kind === 'finding').map(outcomeKey));
  const unresolved = new Map(
    decided.flatMap((entry) => (entry.kind === 'unresolved' ? [[outcomeKey(entry), entry.why]] : [])),
  );
  const rule_results: RuleResult[] = [];
  const rule_errors: RuleError[] = [];

  const answered = new Map(reviews.map((review) => [review.unit.id, review]));
  for (const unit of [...answered.keys(), DETECTOR_UNIT, CHECK_UNIT]) {
    for (const { id: rule_id, severity_if_unjustified: severity } of rubric) {
      const key = outcomeKey({ rule_id, unit });
      const answer = answerTo(rule_id, answered.get(unit));
      const message = answer?.kind === 'error' ? answer.message : unresolved.get(key);
      if (message !== undefined) rule_errors.push({ rule_id, unit, message });

      const result = { rule_id, unit, severity, missing: null };
      if (failed.has(key)) rule_results.push({ ...result, outcome: 'fail' });
      else if (!answer || message !== undefined) continue;
      else if (answer.kind === 'abstained')
        rule_results.push({ ...result, outcome: 'insufficient_context', missing: answer.missing });
      else rule_results.push({ ...result, outcome: 'pass' });
    }
  }
  return { rule_results, rule_errors };
}
