import { connectModel } from '../app/connect.js';
import { reviewChange, type ReviewJob, type ReviewRun } from '../app/review-change.js';
import type { Observed } from '../github/observed.js';
import type { FetchedChange } from '../github/pull-change.js';
import type { Memory } from '../review/memory/memory.js';
import type { LoadedSettings } from '../settings/load.js';
import { needsModel } from './inputs.js';
import { observe } from './observe.js';
import { hasMemory, type Visit } from './recollect.js';

/** Reviews one change, from what earlier runs left, as often as it is asked to. */
export type Reviewer = (
  memory: Memory,
  observed: Observed | undefined,
) => Promise<ReviewRun & { observed: Observed | undefined }>;

const NO_SECRET =
  'Nothing is remembered between runs, because there is no API key to sign the memory with. Every push is reviewed in full and max-pr-cost counts from zero; set the input state-secret.';

export async function reviewerFor(visit: Visit, fetched: FetchedChange, loaded: LoadedSettings): Promise<Reviewer> {
  const { inputs, credentials, environment } = visit;
  const { change, description, base, head } = fetched;
  const { settings } = loaded;
  const connection = { apiKey: inputs.access.apiKey, env: environment.variables, settings };
  const model = needsModel(inputs, settings.mode) ? await connectModel(connection) : null;

  const forgets = model !== null && inputs.comment && !hasMemory(visit);
  const warnings = [...fetched.warnings, ...loaded.warnings, ...(forgets ? [NO_SECRET] : [])];
  const job = { change, description, base, head, settings, model, credentials: credentials.secrets, warnings };

  return async (memory, earlier) => {
    if (settings.mode === 'off') return { ...(await skipAll(job, memory)), observed: earlier };
    const { toolResults, observed } = await observe(visit, job, earlier);
    return { ...(await reviewChange({ ...job, memory, toolResults })), observed };
  };
}

/** A run that reads nothing calls nothing fixed, and hands the memory on as it was. */
async function skipAll(job: ReviewJob, memory: Memory): Promise<ReviewRun> {
  const run = await reviewChange({ ...job, memory: { ...memory, findings: [], fixed: [] } });
  return run.kind === 'reviewed' ? { ...run, memory } : run;
}
