import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import { reviewChange, type ReviewRun } from '../app/review-change.js';
import { InputError } from '../domain/errors.js';
import type { ReviewRecord } from '../domain/record.js';
import type { Model, Pending } from '../review/ports/model.js';
import type { Source } from '../review/ports/source.js';
import type { Settings } from '../settings/settings.js';
import { buildOnce } from './build-once.js';
import { jobOf, type Case } from './case.js';

export const PARALLEL_CASES = 4;

export interface Reviewer {
  settings: Settings;
  /** Null runs the detectors alone. `treeNote` tells an agent where the files are. */
  modelFor: (treeNote: string | null, caseId: string) => Model | null;
  credentials: string[];
  /** Where head trees are exported for an agent to read. Null when no agent answers. */
  trees: string | null;
  onProgress?: (casesDone: number, cases: number) => void;
}

/** `refused`: the change could not be fetched or read. */
type CaseResult = ReviewRun | { kind: 'refused'; reason: string };

export interface CaseRun<C extends Case = Case> {
  subject: C;
  result: CaseResult;
}

export interface Waiting {
  alias: string;
  request: Pending;
}

/** Reviews every case through the shipped pipeline. Results keep the order of the cases. */
export async function runCases<C extends Case>(cases: readonly C[], reviewer: Reviewer): Promise<CaseRun<C>[]> {
  let done = 0;
  return pLimit(PARALLEL_CASES).map(cases, async (subject) => {
    const result = await runCase(subject, reviewer);
    reviewer.onProgress?.(++done, cases.length);
    return { subject, result };
  });
}

export async function runCase(
  subject: Case,
  { settings, modelFor, credentials, trees }: Reviewer,
): Promise<CaseResult> {
  try {
    const material = await subject.open();
    const { head } = material;
    const treeNote =
      head && trees !== null ? await exportedTreeNote(head.source, path.join(trees, subject.alias)) : null;
    const model = modelFor(treeNote, subject.id);
    return await reviewChange({ ...jobOf(material, settings, credentials), model });
  } catch (error) {
    if (error instanceof InputError) return { kind: 'refused', reason: error.message };
    throw error;
  }
}

async function exportedTreeNote(source: Source, folder: string): Promise<string> {
  await buildOnce(folder, (draft) => exportSource(source, draft));
  return `The repository's files, with the change applied, are in ${folder}, less its links and binary files. Read nothing outside that folder.`;
}

export function waitingOf(runs: readonly CaseRun[]): Waiting[] {
  return runs.flatMap(({ subject: { alias }, result }) =>
    result.kind === 'pending' ? result.requests.map((request) => ({ alias, request })) : [],
  );
}

export function recordOf(result: CaseResult): ReviewRecord | null {
  return result.kind === 'reviewed' ? result.record : null;
}

/** Why a case has no complete review; null when it has one. */
export function shortfallOf(result: CaseResult): string | null {
  switch (result.kind) {
    case 'refused':
      return `not reviewed: ${result.reason}`;
    case 'unanswered':
      return `not reviewed: ${result.failure.message}`;
    case 'pending':
      return 'not reviewed: it waits for an answer';
    case 'reviewed': {
      const { complete, rule_errors, files } = result.record;
      const cause = rule_errors[0]?.message ?? files.find((file) => file.status === 'unreviewed')?.reason;
      return complete ? null : `incomplete: ${cause ?? 'an outcome is missing'}`;
    }
  }
}

/** Who answered, as in "anthropic (claude-opus-5-6)". */
export function answerersOf(runs: readonly CaseRun[]): string[] {
  const names = runs
    .flatMap(({ result }) => recordOf(result) ?? [])
    .flatMap(({ provider, model }) => (provider === null ? [] : [nameOf(provider, model)]));
  return [...new Set(names)];
}

export function nameOf(provider: string, model: string | null): string {
  return model === null || model === provider ? provider : `${provider} (${model})`;
}

/** Writes the files that look-ups can read, so that an agent sees what any other model sees: text, and no history. */
async function exportSource(source: Source, folder: string): Promise<void> {
  for (const name of (await source.list('')).entries) {
    const file = await source.read(name);
    if (file.kind !== 'text') continue;
    const target = path.join(folder, name);
    await mkdir(path.dirname(target), { recursive: true });
    await writeFile(target, file.text);
  }
}
