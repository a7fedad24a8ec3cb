import * as core from '@actions/core';
import { messageOf } from '../domain/errors.js';
import { EXIT_CODES, EXIT_NO_VERDICT } from '../domain/gate.js';
import { clip, counted } from '../domain/text.js';
import { wasFullyReviewed } from '../domain/verdict.js';
import { renderNotReviewed } from '../render/markdown/comment.js';
import type { Conclusion, Ignored, NotReviewed, Reviewed } from './conclusion.js';
import type { Log } from './log.js';
import type { ReportPaths } from './reports.js';

const LOGGED_FINDINGS = 50;

/** Every run ends here, once: log, outputs, job summary, and the colour of the check. */
export async function publish(conclusion: Conclusion, headSha: string | null, log: Log): Promise<void> {
  const summary =
    conclusion.kind === 'reviewed' ? announceReview(conclusion, log) : announceNoReview(conclusion, headSha, log);
  try {
    await core.summary.addRaw(summary).write();
  } catch (error) {
    log.warning(`Could not write the job summary: ${messageOf(error)}`);
  }
}

function announceReview({ record, failsBy, summary, paths }: Reviewed, log: Log): string {
  setOutputs(record.verdict, EXIT_CODES[record.verdict], paths, wasFullyReviewed(record));
  for (const warning of record.warnings) log.warning(warning);
  for (const { rule_id, severity, location, reason } of record.findings.slice(0, LOGGED_FINDINGS))
    log.info(`${rule_id} (${severity}) ${location.file}:${location.line}: ${clip(reason, 500)}`);

  const gaps = record.complete ? '' : ', from an incomplete review';
  const result =
    record.verdict === 'SKIPPED'
      ? 'Verdict SKIPPED: not reviewed.'
      : `Verdict ${record.verdict} with ${counted(record.findings.length, 'finding')}${gaps}.`;
  if (failsBy !== null) log.failure(`${result} This fails "${failsBy}"; see the job summary.`);
  else if (record.verdict === 'SKIPPED') log.info(`${result} The job summary says why.`);
  else if (record.complete) log.info(result);
  else log.warning(`${result} The job summary lists what was not reviewed.`);
  return summary;
}

function announceNoReview(conclusion: NotReviewed | Ignored, headSha: string | null, log: Log): string {
  const { kind, reason } = conclusion;
  const verdict = kind === 'ignored' ? 'SKIPPED' : conclusion.verdict;
  setOutputs(verdict, verdict === 'ERROR' ? EXIT_NO_VERDICT : 0, null, false);
  if (kind === 'ignored') log.info(`Nothing was changed. ${reason}`);
  else log[conclusion.fails ? 'failure' : 'warning'](`This change was not reviewed. ${reason}`);
  return renderNotReviewed({ verdict, reason: log.mask(reason), headSha });
}

function setOutputs(verdict: string, code: number, paths: ReportPaths | null, complete: boolean): void {
  core.setOutput('verdict', verdict);
  core.setOutput('exit-code', code);
  core.setOutput('complete', complete);
  core.setOutput('report-path', paths?.report ?? '');
  core.setOutput('sarif-path', paths?.sarif ?? '');
  core.setOutput('log-path', paths?.log ?? '');
}
