import type { ReviewJob } from '../../app/review-change.js';
import { createRedactor, redactChange } from '../../detectors/secrets/redactor.js';
import { countChanges, type Description, type FileChange } from '../../domain/change.js';
import type { Policy } from '../../domain/policy.js';
import type { FileEntry } from '../../domain/record.js';
import { clip } from '../../domain/text.js';
import type { Background } from '../ask/prompt.js';
import type { Redactor } from '../ports/detectors.js';
import { applyPolicy, classifyFiles, type Coverage } from './coverage.js';

/** Everything that is settled before a model is asked. All but `coverage` is masked. */
export interface Prepared {
  coverage: Coverage[];
  /** In the order of `coverage`. */
  files: FileChange[];
  /** Those of `files` that are to be reviewed. */
  toReview: FileChange[];
  background: Background;
  redactor: Redactor;
}

export async function prepare(job: Omit<ReviewJob, 'model'>): Promise<Prepared> {
  const { change, settings } = job;
  const { guardrails, policy, rubric } = settings;
  const redactor = createRedactor(job.credentials);
  const coverage = applyPolicy(await classifyFiles(change, guardrails, job.base?.source ?? null), policy, rubric);
  const { files } = await redactChange(redactor, change);
  return {
    coverage,
    files,
    toReview: files.filter((_, index) => coverage[index]?.status === 'reviewed'),
    background: {
      description:
        job.description && (await maskDescription(job.description, redactor, guardrails.limits.description_chars)),
      hasRepository: job.head !== null,
      policy: await maskGuidance(policy, redactor),
    },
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

async function maskGuidance(policy: Policy, redactor: Redactor): Promise<Policy> {
  const guidance = policy.guidance.map(async ({ path, text }) => ({ path, text: await redactor.text(text, path) }));
  return { scopeOf: (path) => policy.scopeOf(path), guidance: await Promise.all(guidance) };
}
