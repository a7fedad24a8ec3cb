import { existsSync, readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { InputError } from '../../domain/errors.js';
import { compareText } from '../../domain/text.js';
import { packagePath } from '../../install/package-root.js';
import { readJsonFile } from '../../settings/config-file.js';
import { codeSchema, codesDefinedBy } from './codes.js';
import { REPORT_SUFFIX } from './reports.js';
import { readTextFile } from './text-file.js';

const CHECKLIST = 'checklist.md';

const codeList = z.array(codeSchema).min(1);
const common = { diff: z.string().min(1), max_other_codes: z.int().nonnegative().default(3) };

const scenarioSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('must_flag'), required: codeList, ...common }),
  z.strictObject({ kind: z.literal('must_pass'), forbidden: codeList, ...common }),
]);

/** `id` is the name of its file, and of the review that it expects. */
export type Scenario = z.infer<typeof scenarioSchema> & { id: string };

export interface Suite {
  scenarios: Scenario[];
  /** Every code that counts when a review mentions it. */
  codes: string[];
}

/** The shipped scenarios, and those of a user's file or folder, which replace any of the same name. */
export function loadSuite(added: string | undefined): Suite {
  const shipped = packagePath('fixtures', 'written');
  const addedFiles = added === undefined ? [] : scenarioFiles(added);
  const checklists = [shipped, ...addedFiles.slice(0, 1).map((file) => path.dirname(file))]
    .map((folder) => path.join(folder, CHECKLIST))
    .filter((file) => existsSync(file));
  const codes = [...new Set(checklists.flatMap(readChecklist))];

  const files = [...scenarioFiles(path.join(shipped, 'scenarios')), ...addedFiles];
  const scenarios = files.map((file) => readScenario(file, codes));
  return { scenarios: [...new Map(scenarios.map((each) => [each.id.toLowerCase(), each])).values()], codes };
}

export function codesOf(scenario: Scenario): string[] {
  return scenario.kind === 'must_flag' ? scenario.required : scenario.forbidden;
}

function scenarioFiles(place: string): string[] {
  if (!statSync(place, { throwIfNoEntry: false })?.isDirectory()) return [place];
  const names = readdirSync(place).filter((name) => /^[^.].*\.json$/i.test(name) && !name.endsWith(REPORT_SUFFIX));
  if (names.length === 0) throw new InputError(`${place} holds no scenario. Put one .json file there for each.`);
  return names.sort(compareText).map((name) => path.join(place, name));
}

function readChecklist(file: string): string[] {
  const checklist = readTextFile(file);
  if ('problem' in checklist) throw new InputError(checklist.problem);
  return codesDefinedBy(checklist.text);
}

function readScenario(file: string, known: readonly string[]): Scenario {
  const { dir, name } = path.parse(file);
  const written = readJsonFile(file, scenarioSchema);
  const scenario = { ...written, id: name, diff: path.resolve(dir, written.diff.replaceAll('\\', '/')) };

  // A misspelt forbidden code would never be mentioned, and so would pass every review.
  const unknown = codesOf(scenario).filter((code) => !known.includes(code));
  if (unknown.length > 0) {
    throw new InputError(
      `${file} names a code that is on no checklist: ${unknown.join(', ')}. ` +
        `Correct it, or add it in backticks to ${path.join(dir, CHECKLIST)}.`,
    );
  }
  if (!existsSync(scenario.diff)) {
    throw new InputError(`${file} names the diff ${scenario.diff}, which is missing. Give its path from ${dir}.`);
  }
  return scenario;
}
