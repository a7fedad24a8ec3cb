import { existsSync } from 'node:fs';
import path from 'node:path';
import type { ReviewJob } from '../app/review-change.js';
import { fitToKeep, readToolResults } from '../app/tool-results.js';
import type { Diagnostic, ToolResults } from '../domain/check.js';
import { InputError } from '../domain/errors.js';
import { sha256 } from '../domain/hash.js';
import type { ToolFiles } from './ports.js';
import type { KeptResults } from './state.js';

/** Where a run looks for what the team's tools say of one commit. */
export interface ToolReports extends ToolFiles {
  headSha: string;
  workspace: string | null;
}

const TOO_MANY =
  "This commit's SARIF had too many results to remember, and this run was not given the files. Run the tools again, and name their files in the input diagnostics.";

/**
 * A run that lacks the tools' files, as a comment's does, goes by what an `earlier` run kept of the same commit.
 * `kept` is what to remember in turn.
 */
export async function gatherToolResults(job: ReviewJob, reports: ToolReports, earlier: KeptResults | undefined) {
  const { headSha, workspace } = reports;
  const locate = (file: string) => path.resolve(workspace ?? '', file);
  const resultFile = reports.resultFile ? locate(reports.resultFile) : undefined;
  const sarifFiles = reports.sarifFiles.map(locate);
  const subject = { headSha, root: workspace, paths: job.change.files.map((file) => file.path) };
  const known = earlier?.sha === headSha ? earlier : undefined;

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

  const toolResults: ToolResults = { checks: results.checks, diagnostics: [...results.diagnostics, ...(sarif ?? [])] };
  const kept: KeptResults = { sha: headSha, results: hasResults ? { ...results, key } : recalled, sarif };
  return { toolResults, kept: kept.results || sarif ? kept : undefined };
}
