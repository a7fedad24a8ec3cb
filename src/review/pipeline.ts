import pLimit from 'p-limit';
import { buildRecord } from '../domain/build-record.js';
import type { Change, Description } from '../domain/change.js';
import type { ToolResults } from '../domain/check.js';
import { scopeOfFile } from '../domain/policy.js';
import type { RecordDraft, ReviewRecord } from '../domain/record.js';
import type { ReviewSettings } from '../domain/review-settings.js';
import { totalUsage } from '../domain/usage.js';
import { Budget, type Cap } from './ask/budget.js';
import type { Reviewer } from './ask/reviewer.js';
import { briefFor } from './brief.js';
import type { Candidate, Decided } from './candidate.js';
import { isOpen, type Terms } from './decide.js';
import { decideAll, listDecisions } from './decisions.js';
import { find, findPrompt } from './find/find.js';
import { screen } from './find/screen.js';
import { maskProse } from './mask.js';
import { plan } from './plan/plan.js';
import type { Detectors, Redactor } from './ports/detectors.js';
import type { Earlier } from './ports/earlier.js';
import type { Failure, Model, Pending } from './ports/model.js';
import type { Source } from './ports/source.js';
import { prepare, type PreparedFile } from './prepare/prepare.js';
import { deriveOutcomes, describeCoverage, describeSetup, type Stamp } from './record.js';
import { accountForChecks, failedChecks, scan } from './scan/scan.js';
import { merge, type Merged } from './triage/merge.js';
import { triage } from './triage/triage.js';
import { concerns, type Unit, type UnitReview } from './unit.js';

/** One side of a change. `sha` is null for a tree that is not a commit. */
export interface Snapshot {
  source: Source;
  sha: string | null;
}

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
  open: Candidate[];
  reviews: UnitReview[];
  merged: Merged;
  decided: Decided[];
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
  const files = await prepare(change, { base: base?.source ?? null, head: head?.source ?? null }, settings, redactor);
  const reviewer = model && { ...(await briefFor(settings, description, head?.source, files, redactor)), model };
  const terms: Terms = {
    rubric,
    scopes: new Map(files.map(({ file }) => [file.path, scopeOfFile(policy, file)])),
    dismissals: earlier.dismissals,
    offline: model === null,
    hasRepository: head !== null,
  };

  // Scan: the candidates that need no model, from detectors, tools and earlier runs.
  const checks = accountForChecks(mode === 'off' ? [] : settings.checks, toolResults?.checks ?? []);
  const scanned = await scan(mode === 'off' ? [] : files, toolResults?.diagnostics ?? [], detectors, redactor);
  const { known, reused, unanswered } = await earlier.recall(files, scanned, checks, reviewer, terms);

  // Plan: units of whatever no earlier answer covers, riskiest first.
  const open = scanned.filter((candidate) => isOpen(candidate, terms));
  const units = reviewer ? plan(unanswered, open, policy, guardrails.limits.unit_tokens) : [];

  // Find, ground and triage: the units side by side, for as long as the money lasts.
  const budget = new Budget(cap);
  const reviewUnit = async (unit: Unit, reviewer: Reviewer) => {
    const parts: UnitReview[] = [];
    for (const found of await find(unit, reviewer)) {
      const candidates = await screen(found, known, files, detectors, terms);
      parts.push(await triage({ ...found, candidates }, reviewer, terms));
    }
    return parts;
  };
  const asked = reviewer ? await askEach(units, reviewer, budget, reviewUnit, onProgress) : [];
  const reviews = [...reused, ...asked];
  const halt = haltOf(reviews);
  if (halt) return halt;

  // Merge: one finding for each root cause, whichever units it shows in.
  const elsewhere = known.filter((candidate) => !units.some((unit) => concerns(unit, candidate)));
  const candidates = [...elsewhere, ...asked.flatMap((review) => review.candidates)];
  const merger = reviewer && { ...reviewer, model: budget.account(reviewer.model).model };
  const merged = await merge(candidates, merger, terms, earlier.grouping);
  if (merged.setback?.kind === 'pending') return { kind: 'pending', requests: [merged.setback.pending] };

  // Record: one decision for each candidate. The outcomes, the verdict and the gate follow from those.
  const failed = failedChecks(settings.checks, checks, merged.candidates, terms);
  const decided = decideAll([...merged.candidates, ...failed], files, terms);
  const lists = await listDecisions(decided, files, rubric, { detectors, redactor, earlier });
  const unmerged = merged.setback && `Findings were not merged, so some may repeat. ${merged.setback.message}`;
  const draft: RecordDraft = {
    ...stamp(),
    ...describeSetup(settings, model),
    base_sha: base?.sha ?? null,
    head_sha: head?.sha ?? null,
    diff_sha256: change.sha256,
    gate: { fail_on: settings.failOn ?? null, ...earlier.gate },
    ...describeCoverage(files, reviews, lists.findings, rubric, terms.offline),
    ...deriveOutcomes(reviews, decided, rubric),
    ...lists,
    checks,
    lookups: reviews.flatMap((review) => review.lookups),
    warnings: unmerged ? [...warnings, unmerged] : warnings,
    usage: totalUsage([...reviews, merged].flatMap(({ calls }) => calls)),
  };
  const record = buildRecord(await maskProse(draft, redactor));
  return { kind: 'reviewed', record, files, reviewer, open, reviews, merged, decided, terms };
}

/** Results keep the plan's order, whichever answer arrives first. */
async function askEach(
  units: readonly Unit[],
  reviewer: Reviewer,
  budget: Budget,
  review: (unit: Unit, reviewer: Reviewer) => Promise<UnitReview[]>,
  onProgress: Job['onProgress'],
): Promise<UnitReview[]> {
  const { model, system, tools, maxTokens, limits } = reviewer;
  let done = 0;
  onProgress?.(done, units.length);
  const results = await pLimit(limits.parallel_calls).map(units, async (unit) => {
    const promptBytes = Buffer.byteLength(JSON.stringify([system, tools, findPrompt(unit, reviewer)]));
    const account = (await budget.admit(model, promptBytes, maxTokens)) ?? budget.refusal(model);
    const parts = await review(unit, { ...reviewer, model: account.model }).finally(() => account.close());
    onProgress?.(++done, units.length);
    return parts;
  });
  return results.flat();
}

function haltOf(reviews: readonly UnitReview[]): Halt | null {
  const setbacks = reviews.flatMap(({ setback }) => setback ?? []);
  const requests = setbacks.flatMap((setback) => (setback.kind === 'pending' ? setback.pending : []));
  if (requests.length > 0) return { kind: 'pending', requests };
  const failure = setbacks.find((setback) => setback.kind === 'failure')?.failure;
  return failure && setbacks.length === reviews.length ? { kind: 'unanswered', failure } : null;
}
