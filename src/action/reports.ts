import { mkdtemp, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../domain/errors.js';
import type { ReviewRecord } from '../domain/record.js';
import type { Log } from '../pull-request/ports.js';
import { renderSarif } from '../render/sarif.js';
import { appendRecord } from '../store/decision-log.js';

export type ReportPaths = Record<'report' | 'sarif' | 'log', string>;

/** Writes the files that later steps may upload. Null if that failed, which costs only a warning. */
export async function saveReports(record: ReviewRecord, tempDir: string, log: Log): Promise<ReportPaths | null> {
  try {
    const folder = await mkdtemp(path.join(tempDir, 'lazycoder-'));
    const paths = {
      report: path.join(folder, 'report.json'),
      sarif: path.join(folder, 'lazycoder.sarif'),
      log: path.join(folder, 'decisions.jsonl'),
    };
    await writeFile(paths.report, `${JSON.stringify(record, null, 2)}\n`);
    await writeFile(paths.sarif, `${JSON.stringify(renderSarif(record), null, 2)}\n`);
    await appendRecord(paths.log, record);
    return paths;
  } catch (error) {
    log.warning(`Could not save the reports, so the outputs that name them are empty: ${messageOf(error)}`);
    return null;
  }
}
