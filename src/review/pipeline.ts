import { buildRecord } from '../domain/build-record.js';
import type { Change, Description } from '../domain/change.js';
import type { ToolResults } from '../domain/check.js';
import { scopeOfFile } from '../domain/policy.js';
import type { RecordDraft, ReviewRecord } from '../domain/record.js';
import type { ReviewSettings } from '../domain/review-settings.js';
import { totalUsage, type StagedCall } from '../domain/usage.js';
import { Budget, type Cap } from './ask/budget.js';
import { notingWarnings } from './ask/conversation.js';
import { promptBytes, type Reviewer } from './ask/reviewer.js';
import { briefFor, viewOf } from './brief.js';
import { isOpen, type Terms } from './decide.js';
import { decideAll, listDecisions, type Identified } from './decisions.js';
import { find, findPrompt } from './find/find.js';
import { screen } from './find/screen.js';
import { maskProse } from './mask.js';
import { plan } from './plan/plan.js';
import type { Detectors, Redactor } from './ports/detectors.js';
import type { Earlier } from './ports/earlier.js';
import type { Failure, Model, Pending } from './ports/model.js';
import type { Snapshot } from './ports/source.js';
import type { TestRunner } from './ports/test-runner.js';
import { prepare, warningsAbout, type PreparedFile } from './prepare/prepare.js';
import { prove } from './prove/prove.js';
import { benchFor } from './prove/trial.js';
import { deriveOutcomes, describeCoverage, describeSetup, summaryOf, type Stamp } from './record.js';
import { accountForChecks, failedChecks, scan } from './scan/scan.js';
import { merge } from './triage/merge.js';
import { triage } from './triage/triage.js';
import { unitFor, type Unit, type UnitReview } from './unit.js';

export interface Job {
  change: Change;
  description: Description | null;
  /** Both are null for a bare diff. */
  base: Snapshot | null;
  head: Snapshot | null;
  settings: ReviewSettings;
  /** Null runs the detectors alone. */
  model: Model | null;
  /** Without them, every configured check counts as not run. */
  toolResults?: ToolResults;
  /** Given only when findings are to be proved. */
  testRunner?: TestRunner;
  /** Carried into the record. */
  warnings: string[];
  onProgress?: (unitsDone: number, units: number) => void;
}

interface Ports {
  detectors: Detectors;
  redactor: Redactor;
  earlier: Earlier;
  cap: Cap;
  /** Names the run and its times, once it has ended. */
  stamp: () => Stamp;
}

/** The record, and the working from which the memory is made. */
export interface Reviewed {
  kind: 'reviewed';
  record: ReviewRecord;
  files: PreparedFile[];
  reviewer: Reviewer | null;
  reviews: UnitReview[];
  calls: StagedCall[];
  decided: Identified[];
  terms: Terms;
}

export type Halt =
  /** Agent mode is waiting. */
  | { kind: 'pending'; requests: Pending[] }
  /** The provider answered nothing at all. */
  | { kind: 'unanswered'; failure: Failure };

/** The way from a change to its record. Each step hands on every candidate, and `decide` says what became of it. */
export async function runPipeline(job: Job, ports: Ports): Promise<Reviewed | Halt> {
  const { change, description, base, head, settings, model, toolResults, warnings, onProgress } = job;
  const { detectors, redactor, earlier, cap, stamp } = ports;
  const { rubric, policy, mode, guardrails } = settings;

  // Prepare: which files are read, with their secrets masked, and what the model is told whatever it is asked.
  const files = await prepare(change, { base: base?.source ?? null, head: head?.source ?? null }, settings, ports);
  const view = viewOf(head, files, redactor);
  const reviewer = model && {
    ...(await briefFor(settings, { description, month: head?.month, files, view }, redactor)),
    model,
  };
  const scopes = new Map(files.map(({ file }) => [file.path, scopeOfFile(policy, file)]));
  const terms: Terms = {
    rubric,
    scopeOf: (path) => scopes.get(path) ?? policy.scopeOf(path),
    dismissals: earlier.dismissals,
    offline: model === null,
    strictness: settings.strictness,
  };

  // Scan: the candidates that need no model, from detectors, tools and earlier runs.
  const checks = accountForChecks(mode === 'off' ? [] : settings.checks, toolResults?.checks ?? []);
  const scanned = await scan(mode === 'off' ? [] : files, toolResults?.diagnostics ?? [], detectors, redactor);
  const { known, reused, unanswered } = await earlier.recall(scanned, { files, view, checks }, reviewer, terms);

  // Plan: units of whatever no earlier answer covers, riskiest first.
  const flagged = known.filter((candidate) => isOpen(candidate, terms));
  const units = plan(unanswered, flagged, policy, guardrails.limits.unit_tokens);
  const homes = known.map((candidate) => unitFor(candidate, units));

  // Find, ground and triage: the units side by side, for as long as the money lasts.
  const budget = new Budget(cap, settings.maxTokens, guardrails.limits.parallel_calls);
  const reviewUnit = async (unit: Unit, reviewer: Reviewer) => {
    const parts = await find(unit, reviewer);
    const reviews: UnitReview[] = [];
    for (const found of parts) {
      const here = known.filter(
        (one, index) =>
          homes[index] === unit &&
          unitFor(
            one,
            parts.map((part) => part.unit),
          ) === found.unit,
      );
      const candidates = await screen(found, here, files, detectors, terms);
      reviews.push(await triage({ ...found, candidates }, reviewer, terms));
    }
    return reviews;
  };
  const asked = reviewer ? await askEach(units, reviewer, budget, reviewUnit, onProgress) : [];
  const reviews = [...reused, ...asked];
  const halt = haltOf(reviews);
  if (halt) return halt;

  // Merge: one finding for each root cause, whichever units it shows in.
  const candidates = [...known.filter((_, index) => !homes[index]), ...asked.flatMap((review) => review.candidates)];
  const merged = await merge(candidates, reviewer, budget, terms);
  if (merged.setback?.kind === 'pending') return { kind: 'pending', requests: [merged.setback.pending] };

  // Prove: a failing test for what triage has confirmed, where the team has asked for that.
  const bench = benchFor(job, redactor);
  const fixing = { files, view, terms, detectors, redactor };
  const proving = bench && { ...fixing, bench, units: asked.map(({ unit }) => unit), reviewer, budget };
  const proved = await prove(merged.candidates, proving);
  if (proved.pending.length > 0) return { kind: 'pending', requests: proved.pending };

  // Record: one decision for each candidate. The outcomes, the verdict and the gate follow from those.
  const failed = failedChecks(settings.checks, checks, proved.candidates, terms);
  const decided = decideAll([...proved.candidates, ...failed], files, terms);
  const lists = await listDecisions(decided, earlier, fixing);
  const unmerged = merged.setback && `Findings were not merged, so some may repeat. ${merged.setback.message}`;
  const calls = [...reviews, merged, proved].flatMap((step) => step.calls);
  const coverage = describeCoverage(files, reviews, lists.findings, rubric, terms.offline ? detectors : null);
  const draft: RecordDraft = {
    ...stamp(),
    ...describeSetup(settings, model),
    base_sha: base?.sha ?? null,
    head_sha: head?.sha ?? null,
    diff_sha256: change.sha256,
    gate: { fail_on: settings.failOn ?? null, ...earlier.gate },
    units: coverage.units,
    files: coverage.files.map((file) => {
      const { failOn } = terms.scopeOf(file.path);
      return failOn === settings.failOn ? file : { ...file, fail_on: failOn };
    }),
    ...deriveOutcomes(reviews, decided, rubric),
    ...lists,
    summary: settings.summary ? summaryOf(reviews) : null,
    checks,
    lookups: [...reviews, proved].flatMap((step) => step.lookups),
    warnings: [...warnings, ...warningsAbout(files), ...(unmerged ? [unmerged] : []), ...proved.warnings],
    usage: totalUsage(calls),
  };
  const record = buildRecord(await maskProse(draft, redactor));
  return { kind: 'reviewed', record, files, reviewer, reviews, calls, decided, terms };
}

/** Results keep the plan's order, whichever answer arrives first. */
async function askEach(
  units: readonly Unit[],
  reviewer: Reviewer,
  budget: Budget,
  review: (unit: Unit, reviewer: Reviewer) => Promise<UnitReview[]>,
  onProgress: Job['onProgress'],
): Promise<UnitReview[]> {
  let done = 0;
  onProgress?.(done, units.length);
  const tasks = units.map((unit) => ({
    promptBytes: promptBytes(reviewer, findPrompt(unit, reviewer)),
    async run(model: Model) {
      const warnings = new Set<string>();
      const reviews = await review(unit, { ...reviewer, model: notingWarnings(model, warnings) });
      onProgress?.(++done, units.length);
      return reviews.map((one) => ({ ...one, warnings: [...warnings] }));
    },
  }));
  return (await budget.spendOn(reviewer.model, tasks)).flat();
}

function haltOf(reviews: readonly UnitReview[]): Halt | null {
  const setbacks = reviews.flatMap(({ setback }) => setback ?? []);
  const requests = setbacks.flatMap((setback) => (setback.kind === 'pending' ? setback.pending : []));
  if (requests.length > 0) return { kind: 'pending', requests };
  const failure = setbacks.find((setback) => setback.kind === 'failure')?.failure;
  return failure && setbacks.length === reviews.length ? { kind: 'unanswered', failure } : null;
}
