import { countChanges, type Description, type FileChange } from '../domain/change.js';
import type { FileEntry } from '../domain/record.js';
import { clip } from '../domain/text.js';
import { createRedactor, redactChange } from '../detectors/secrets/redactor.js';
import { classifyFiles, type Coverage } from '../review/coverage.js';
import type { Redactor } from '../review/detectors.js';
import { planUnits, type Unit } from '../review/plan.js';
import type { Background } from '../review/prompts/change.js';
import type { ReviewJob } from './job.js';

/** Everything that is settled before a model is asked. All but `coverage` is masked. */
export interface Prepared {
  coverage: Coverage[];
  files: FileChange[];
  units: Unit[];
  background: Background;
  redactor: Redactor;
}

export async function prepare(job: Omit<ReviewJob, 'model'>): Promise<Prepared> {
  const { change, settings } = job;
  const { guardrails } = settings;
  const redactor = createRedactor(job.credentials);
  if (settings.mode === 'off') {
    const coverage = change.files.map((file): Coverage => ({ file, status: 'skipped', reason: 'review is off' }));
    return { coverage, files: [], units: [], background: { description: null, hasRepository: false }, redactor };
  }

  const coverage = await classifyFiles(change, guardrails, job.base?.source ?? null);
  const { files } = await redactChange(redactor, change);
  const reviewed = files.filter((_, index) => coverage[index]?.status === 'reviewed');
  const description =
    job.description && (await maskDescription(job.description, redactor, guardrails.limits.description_chars));
  return {
    coverage,
    files,
    units: planUnits(reviewed, guardrails.limits.unit_tokens),
    background: { description, hasRepository: job.head !== null },
    redactor,
  };
}

export function fileEntry({ file, status, reason }: Coverage): FileEntry {
  return { path: file.path, status, reason, ...countChanges(file) };
}

/** Masked before it is cut, since half a token would no longer be recognised. */
async function maskDescription({ title, body }: Description, redactor: Redactor, limit: number): Promise<Description> {
  return { title: clip(await redactor.text(title), limit), body: clip(await redactor.text(body), limit) };
}
