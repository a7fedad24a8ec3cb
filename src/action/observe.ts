import { existsSync } from 'node:fs';
import path from 'node:path';
import type { ReviewJob } from '../app/review-change.js';
import { fitToKeep, readToolResults } from '../app/tool-results.js';
import type { Diagnostic, ToolResults } from '../domain/check.js';
import { InputError } from '../domain/errors.js';
import { sha256 } from '../domain/hash.js';
import type { Observed } from '../github/observed.js';
import type { ActionRun } from './context.js';

type Job = Omit<ReviewJob, 'model'>;

const TOO_MANY =
  "This commit's SARIF had too many results to remember, and this run was not given the files. Run the tools again, and name their files in the input diagnostics.";

/**
 * What the team's tools say of the reviewed commit. A run that lacks their files, as a comment's does, goes by what an
 * earlier run saw of the same commit. `observed` is what to remember in turn.
 */
export async function observe(run: ActionRun, job: Job, earlier: Observed | undefined) {
  const { inputs, environment, event } = run;
  const locate = (file: string) => path.resolve(environment.workspace ?? '', file);
  const resultFile = inputs.resultFile ? locate(inputs.resultFile) : undefined;
  const sarifFiles = inputs.sarifFiles.map(locate);
  const paths = job.change.files.map((file) => file.path);
  const subject = { headSha: event.headSha, root: environment.workspace, paths };
  const known = earlier?.sha === event.headSha ? earlier : undefined;

  const { checks } = job.settings;
  const key = sha256(JSON.stringify(checks.map(({ name, run, ruleId, format }) => [name, run, ruleId, format])));
  const hasResults = resultFile !== undefined && existsSync(resultFile);
  const recalled = !hasResults && known?.results?.key === key ? known.results : null;
  const results =
    recalled ?? (await fitToKeep(job, await readToolResults({ ...subject, checks, resultFile, sarifFiles: [] })));

  async function readSarif(): Promise<Diagnostic[] | null> {
    const remembered = sarifFiles.some(existsSync) ? null : known?.sarif;
    if (remembered === 'too-many') throw new InputError(TOO_MANY);
    if (remembered) return remembered;
    if (sarifFiles.length === 0) return null;
    const read = await readToolResults({ ...subject, checks: [], resultFile: undefined, sarifFiles });
    return (await fitToKeep(job, read)).diagnostics;
  }
  const sarif = await readSarif();

  const toolResults: ToolResults = {
    checks: results.checks,
    diagnostics: [...results.diagnostics, ...(sarif ?? [])],
  };
  const observed: Observed = { sha: event.headSha, results: hasResults ? { ...results, key } : recalled, sarif };
  return { toolResults, observed: observed.results || sarif ? observed : undefined };
}
