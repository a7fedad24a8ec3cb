import * as core from '@actions/core';
import { messageOf } from '../domain/errors.js';
import { EXIT_NO_VERDICT, EXIT_CODES } from '../domain/gate.js';
import { clip, counted } from '../domain/text.js';
import { renderNotReviewed } from '../render/not-reviewed.js';
import type { Conclusion } from './conclusion.js';
import type { Log } from './log.js';

type Reviewed = Extract<Conclusion, { kind: 'reviewed' }>;
type NotReviewed = Extract<Conclusion, { kind: 'not-reviewed' }>;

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

function announceReview({ record, failOn, summary, reportPath }: Reviewed, log: Log): string {
  setOutputs(record.verdict, EXIT_CODES[record.verdict], reportPath);
  for (const warning of record.warnings) log.warning(warning);
  for (const { rule_id, severity, location, reason } of record.findings.slice(0, LOGGED_FINDINGS))
    log.info(`${rule_id} (${severity}) ${location.file}:${location.line}: ${clip(reason, 500)}`);

  const gaps = record.complete ? '' : ', from an incomplete review';
  const result = `Verdict ${record.verdict} with ${counted(record.findings.length, 'finding')}${gaps}.`;
  if (record.gate.fails) log.failure(`${result} This fails "fail-on: ${failOn}"; see the job summary.`);
  else if (record.verdict === 'SKIPPED') log.info('Verdict SKIPPED: not reviewed. The job summary says why.');
  else if (record.complete) log.info(result);
  else log.warning(`${result} The job summary lists what was not reviewed.`);
  return summary;
}

function announceNoReview({ verdict, reason }: NotReviewed, headSha: string | null, log: Log): string {
  setOutputs(verdict, verdict === 'ERROR' ? EXIT_NO_VERDICT : 0, '');
  const message = `This change was not reviewed. ${reason}`;
  if (verdict === 'ERROR') log.failure(message);
  else log.warning(message);
  return renderNotReviewed({ verdict, reason: log.mask(reason), headSha });
}

function setOutputs(verdict: string, code: number, reportPath: string): void {
  core.setOutput('verdict', verdict);
  core.setOutput('exit-code', code);
  core.setOutput('report-path', reportPath);
}
