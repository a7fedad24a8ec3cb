import type { Change, Description } from '../domain/change.js';
import type { Observations } from '../domain/check.js';
import type { ReviewRecord } from '../domain/record.js';
import type { Memory } from '../review/memory.js';
import type { Failure, Model, Pending } from '../review/model.js';
import type { Source } from '../review/source.js';
import type { Settings } from '../settings/settings.js';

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
  observations?: Observations;
  onProgress?: (unitsDone: number, units: number) => void;
}

export type ReviewRun =
  | { kind: 'reviewed'; record: ReviewRecord; memory: Memory }
  /** Agent mode is waiting. */
  | { kind: 'pending'; requests: Pending[] }
  /** The provider answered nothing at all. */
  | { kind: 'unanswered'; failure: Failure };
