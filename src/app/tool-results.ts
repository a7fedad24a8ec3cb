import { ChangedPaths, diagnosticsOf, MOST_DIAGNOSTICS } from '../checks/diagnostics.js';
import { readOutput } from '../checks/readers/output.js';
import { readSarif } from '../checks/readers/sarif.js';
import { readReportFile } from '../checks/report-file.js';
import { parseResultFile, type ResultFile } from '../checks/result-file.js';
import { lineAt } from '../domain/change.js';
import type { Check, CheckEntry, Diagnostic, ToolResults } from '../domain/check.js';
import { InputError } from '../domain/errors.js';
import { CORRECTNESS_RULE, SECURITY_RULE } from '../domain/rubric.js';
import { counted } from '../domain/text.js';
import { maskProse } from '../review/mask.js';
import { maskTogether, type ReviewJob } from './review-change.js';

interface ToolSources {
  /** What `lazycoder checks` wrote. If it is missing, no check ran. */
  resultFile: string | undefined;
  sarifFiles: readonly string[];
  checks: readonly Check[];
  /** Null when what is reviewed is not a commit. */
  headSha: string | null;
  /** The checkout, if there is one. */
  root: string | null;
  /** The changed files. */
  paths: readonly string[];
}

/** Takes in what the team's tools reported, as untrusted data. Nothing is run. */
export async function readToolResults(sources: ToolSources): Promise<ToolResults> {
  const { checks, diagnostics } = await readResults(sources);
  const changed = new ChangedPaths(sources.paths, sources.root);
  for (const file of new Set(sources.sarifFiles)) diagnostics.push(...(await readSarifFile(file, changed)));
  return { checks, diagnostics };
}

async function readResults({ resultFile, checks, headSha, root, paths }: ToolSources): Promise<ToolResults> {
  const unseen = (status: CheckEntry['status'], detail: string) =>
    merge(checks.map((check) => noResult(check, status, detail)));
  if (resultFile === undefined) return unseen('not_run', 'No result was given.');
  const text = await readReportFile(resultFile);
  if (text === null) return unseen('not_run', 'The result file is missing.');

  const results = parseResultFile(text, resultFile);
  if (results.head_sha !== headSha) {
    const reviewed = headSha?.slice(0, 7) ?? 'uncommitted files';
    return unseen('other_commit', `It ran on ${results.head_sha.slice(0, 7)}, and this review is of ${reviewed}.`);
  }
  const changed = new ChangedPaths(paths, root, results.root);
  return merge(checks.map((check) => readResult(check, results, changed)));
}

function readResult(check: Check, results: ResultFile, changed: ChangedPaths): ToolResults {
  const { name, run, ruleId, format } = check;
  const result = results.checks.find((candidate) => candidate.name === name);
  if (!result) return noResult(check, 'not_run', 'The result file does not have it.');
  if (result.run !== run) return noResult(check, 'not_run', 'The result is of another command.');

  const reading = readOutput(result, format);
  // Scanners often exit 0 whatever they find, so a pass without the promised report proves nothing.
  if (result.status === 'passed' && format !== undefined && reading.format !== format) {
    return noResult(check, 'not_run', `It printed no whole report in the format ${format}. ${result.detail}`.trim());
  }

  const complaints = reading.complaints.map((complaint) => ({ ...complaint, tool: name, ruleId }));
  const diagnostics = diagnosticsOf(complaints, changed);
  const { status, exit_code } = result;
  const cut =
    diagnostics.length > MOST_DIAGNOSTICS ? ` Only ${counted(MOST_DIAGNOSTICS, 'diagnostic')} were read.` : '';
  return {
    checks: [{ name, rule_id: ruleId, status, exit_code, detail: result.detail + cut }],
    diagnostics: diagnostics.slice(0, MOST_DIAGNOSTICS),
  };
}

function noResult({ name, ruleId }: Check, status: CheckEntry['status'], detail: string): ToolResults {
  return { checks: [{ name, rule_id: ruleId, status, exit_code: null, detail }], diagnostics: [] };
}

function merge(parts: readonly ToolResults[]): ToolResults {
  return {
    checks: parts.flatMap(({ checks }) => checks),
    diagnostics: parts.flatMap(({ diagnostics }) => diagnostics),
  };
}

async function readSarifFile(file: string, changed: ChangedPaths): Promise<Diagnostic[]> {
  const text = await readReportFile(file);
  if (text === null) throw new InputError(`${file} does not exist. Name a SARIF file that an earlier step wrote.`);
  const complaints = readSarif(text);
  if ('problem' in complaints) {
    throw new InputError(`${file} is not SARIF 2.1.0 (${complaints.problem}). Have the tool write that format.`);
  }
  const diagnostics = diagnosticsOf(
    complaints.map((complaint) => ({ ...complaint, ruleId: complaint.security ? SECURITY_RULE : CORRECTNESS_RULE })),
    changed,
  );
  if (diagnostics.length <= MOST_DIAGNOSTICS) return diagnostics;
  throw new InputError(
    `${file} has results on more than ${counted(MOST_DIAGNOSTICS, 'line')} of the changed files. Turn off the tool's noisiest rules.`,
  );
}

/**
 * Only what the review takes in, and masked, because anyone can read the state. The redactor must be one that has read
 * the change, since a tool may quote a secret from it without the context that gives it away.
 */
export async function fitToKeep(
  job: Pick<ReviewJob, 'change' | 'credentials'>,
  toolResults: ToolResults,
): Promise<ToolResults> {
  if (toolResults.checks.length + toolResults.diagnostics.length === 0) return toolResults;
  const { files, redactor } = await maskTogether(job.change.files, job.credentials);
  const byPath = new Map(files.map((file) => [file.path, file]));
  const diagnostics = toolResults.diagnostics.filter((diagnostic) => {
    const file = byPath.get(diagnostic.path);
    return file && lineAt(file, 'new', diagnostic.line)?.kind === 'added';
  });
  return maskProse({ ...toolResults, diagnostics }, redactor);
}
