import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { InputError, messageOf } from '../../domain/errors.js';
import { counted } from '../../domain/text.js';
import { inertJson, inertLine } from '../../render/inert.js';
import { codesMentioned, codesOf, readTextFile, REPORT_SUFFIX, type Scenario, type Suite } from './scenario.js';

const EXTENSIONS = ['.md', '.txt'];

const LABELS = { passed: 'PASS', failed: 'FAIL', missing: 'MISSING' };

interface ScenarioReport {
  scenario: string;
  kind: Scenario['kind'];
  status: 'passed' | 'failed' | 'missing';
  diff: string;
  /** The file that was scored, or the one that was expected. */
  review: string;
  mentioned: string[];
  failures: string[];
}

export function scoreReviews(folder: string, { scenarios, codes }: Suite): ScenarioReport[] {
  const names = namesIn(folder);
  return scenarios.map((scenario) => {
    const accepted = EXTENSIONS.map((extension) => `${scenario.id}${extension}`.toLowerCase());
    const files = names.filter((name) => accepted.includes(name.toLowerCase())).map((name) => path.join(folder, name));
    const { id, kind, diff } = scenario;
    const [review] = files;
    if (review === undefined) {
      const expected = path.join(folder, `${id}.md`);
      const failures = [`Expected ${expected} (or .txt), a review of ${diff}`];
      return { scenario: id, kind, status: 'missing', diff, review: expected, mentioned: [], failures };
    }

    const file = files.length > 1 ? { problem: `Keep only one of ${files.join(' and ')}.` } : readTextFile(review);
    const mentioned = 'text' in file ? codesMentioned(file.text, codes) : [];
    const failures = 'text' in file ? failuresOf(scenario, file.text, mentioned) : [file.problem];
    const status = failures.length === 0 ? 'passed' : 'failed';
    return { scenario: id, kind, status, diff, review, mentioned, failures };
  });
}

function failuresOf(scenario: Scenario, text: string, mentioned: readonly string[]): string[] {
  if (!/[\p{L}\p{N}]/u.test(text)) return ['The review is empty. One that finds nothing must say so.'];

  const named = codesOf(scenario);
  const failures =
    scenario.kind === 'must_flag'
      ? named.filter((code) => !mentioned.includes(code)).map((code) => `Misses ${code}`)
      : named.filter((code) => mentioned.includes(code)).map((code) => `Wrongly flags ${code}`);

  const others = mentioned.filter((code) => !named.includes(code));
  if (others.length <= scenario.max_other_codes) return failures;
  const excess = `${counted(others.length, 'other code')}, over the limit of ${scenario.max_other_codes}`;
  return [...failures, `Mentions ${excess}: ${others.join(', ')}`];
}

/** A folder that does not exist yet holds no reviews, so each is reported as missing. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw new InputError(`Cannot list ${folder} (${messageOf(cause)}). Give --reviews a folder.`, { cause });
  }
}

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
