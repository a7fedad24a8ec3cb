import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { InputError, messageOf } from '../../domain/errors.js';
import { counted } from '../../domain/text.js';
import { inertJson, inertLine } from '../../render/inert.js';
import type { ScenarioReport } from './score.js';

const LABELS = { passed: 'PASS', failed: 'FAIL', missing: 'MISSING' };

/** The suffix keeps a report from overwriting a review or a scenario in the same folder. */
export const REPORT_SUFFIX = '.report.json';

export function writeReports(reports: readonly ScenarioReport[], folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    for (const report of reports) {
      writeFileSync(path.join(folder, `${report.scenario}${REPORT_SUFFIX}`), `${inertJson(report, 2)}\n`);
    }
  } catch (cause) {
    throw new InputError(`Cannot write to ${folder} (${messageOf(cause)}). Give --reports another folder.`, { cause });
  }
}

export function renderReports(reports: readonly ScenarioReport[], folder: string): string {
  const passed = reports.filter(({ status }) => status === 'passed').length;
  return [
    ...reports.flatMap(({ status, scenario, kind, failures }) => [
      `${LABELS[status]} ${scenario} (${kind})`,
      ...failures.map((failure) => `  ${failure}`),
    ]),
    '',
    `${passed} of ${counted(reports.length, 'scenario')} passed. Reports are in ${folder}`,
  ]
    .map(inertLine)
    .join('\n');
}
