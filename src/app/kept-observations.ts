import { createRedactor, redactChange } from '../detectors/secrets/redactor.js';
import { lineAt } from '../domain/change.js';
import type { Observations } from '../domain/check.js';
import type { ReviewJob } from './job.js';
import { maskProse } from './mask-prose.js';

/**
 * Only what the review takes in, and masked, because anyone can read the state. The redactor must be one that has read
 * the change, since a tool may quote a secret from it without the context that gives it away.
 */
export async function fitToKeep(
  job: Pick<ReviewJob, 'change' | 'credentials'>,
  observations: Observations,
): Promise<Observations> {
  if (observations.checks.length + observations.diagnostics.length === 0) return observations;
  const redactor = createRedactor(job.credentials);
  const { files } = await redactChange(redactor, job.change);
  const byPath = new Map(files.map((file) => [file.path, file]));
  const diagnostics = observations.diagnostics.filter((diagnostic) => {
    const file = byPath.get(diagnostic.path);
    return file && lineAt(file, 'new', diagnostic.line)?.kind === 'added';
  });
  return maskProse({ ...observations, diagnostics }, redactor);
}
