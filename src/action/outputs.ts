import { messageOf } from '../domain/errors.js';
import { EXIT_CODES, EXIT_NO_VERDICT } from '../domain/exit-codes.js';
import { clip, counted } from '../domain/text.js';
import { wasFullyReviewed } from '../domain/verdict.js';
import type { Conclusion, Reviewed } from '../pull-request/conclusion.js';
import type { Log } from '../pull-request/ports.js';
import { renderComment, renderNotReviewed } from '../render/markdown/comment.js';
import type { Toolkit } from './log.js';
import type { ReportPaths } from './reports.js';

interface Ending {
  conclusion: Conclusion;
  headSha: string | null;
  /** Whether the summary tells of the commands. */
  commands: boolean;
}

const LOGGED_FINDINGS = 50;

/** The runner rejects a summary above 1 MiB, and a character can take three bytes. */
const MAX_SUMMARY_CHARS = 340_000;

/** Every run ends here, once: report files, outputs, log, job summary, and the colour of the check. */
export async function publish({ conclusion, headSha, commands }: Ending, tempDir: string, toolkit: Toolkit, log: Log) {
  function setOutputs(verdict: string, code: number, complete: boolean, paths: ReportPaths | null): void {
    toolkit.setOutput('verdict', verdict);
    toolkit.setOutput('exit-code', code);
    toolkit.setOutput('complete', complete);
    toolkit.setOutput('report-path', paths?.report ?? '');
    toolkit.setOutput('sarif-path', paths?.sarif ?? '');
    toolkit.setOutput('log-path', paths?.log ?? '');
  }

  async function writeSummary(render: () => string): Promise<void> {
    try {
      await toolkit.summary.addRaw(render()).write();
    } catch (error) {
      log.warning(`Could not write the job summary: ${messageOf(error)}`);
    }
  }

  if (conclusion.kind === 'reviewed') {
    // Loaded only here, so that a skip is quick.
    const { saveReports } = await import('./reports.js');
    const { record, fileUrl } = conclusion;
    const paths = await saveReports(record, tempDir, log);
    setOutputs(record.verdict, EXIT_CODES[record.verdict], wasFullyReviewed(record), paths);
    logReview(conclusion, log);
    const options = { fileUrl, commands, runUrl: null, maxChars: MAX_SUMMARY_CHARS, showSettings: true };
    return writeSummary(() => renderComment(record, options));
  }

  const { kind, reason } = conclusion;
  const verdict = kind === 'ignored' ? 'SKIPPED' : conclusion.verdict;
  setOutputs(verdict, verdict === 'ERROR' ? EXIT_NO_VERDICT : 0, false, null);
  if (kind === 'ignored') log.info(`Nothing was changed. ${reason}`);
  else log[conclusion.fails ? 'failure' : 'warning'](`This change was not reviewed. ${reason}`);
  return writeSummary(() => renderNotReviewed({ verdict, reason: log.mask(reason), headSha }));
}

function logReview({ record, failsBy }: Reviewed, log: Log): void {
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
}
