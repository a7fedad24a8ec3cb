import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { decodeText } from '../../domain/decode.js';
import { InputError, messageOf } from '../../domain/errors.js';
import { compareText } from '../../domain/text.js';
import { packagePath } from '../../install/package-root.js';
import { readJsonFile } from '../../settings/config-file.js';

const CHECKLIST = 'checklist.md';
/** The suffix keeps a report from overwriting a review or a scenario in the same folder. */
export const REPORT_SUFFIX = '.report.json';

const codeSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(100)
  .regex(/^[a-z][a-z0-9-]*:[a-z0-9][a-z0-9-]*$/, 'a code looks like security:sql-injection');

const codeList = z.array(codeSchema).min(1);
const common = { diff: z.string().min(1), max_other_codes: z.int().nonnegative().default(3) };

const scenarioSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('must_flag'), required: codeList, ...common }),
  z.strictObject({ kind: z.literal('must_pass'), forbidden: codeList, ...common }),
]);

const LARGEST_FILE = 5_000_000;

/** `id` is the name of its file, and of the review that it expects. */
export type Scenario = z.infer<typeof scenarioSchema> & { id: string };

export interface Suite {
  scenarios: Scenario[];
  /** Every code that counts when a review mentions it. */
  codes: string[];
}

type TextFile = { text: string } | { problem: string };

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

/** A checklist defines each code that it has in backticks. */
function codesDefinedBy(checklist: string): string[] {
  return [...checklist.matchAll(/`([^`\s]+)`/g)].flatMap(([, quoted]) => codeSchema.safeParse(quoted).data ?? []);
}

/** The known codes that a review has as whole words, in any letter case and any Markdown. */
export function codesMentioned(review: string, known: readonly string[]): string[] {
  // Editors put in typographic hyphens, and Markdown writers escape plain ones.
  const text = review.toLowerCase().replace(/[\u2010\u2011]|\\-/g, '-');
  return known.filter((code) => new RegExp(`(?<![a-z0-9][-_]?)${code}(?![-_]?[a-z0-9])`).test(text));
}

export function readTextFile(file: string): TextFile {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) return { problem: `${file} is not a file.` };
    if (stats.size > LARGEST_FILE) return { problem: `${file} is larger than ${LARGEST_FILE / 1e6} MB.` };
    const text = decodeText(readFileSync(file));
    return text.includes('\0') ? { problem: `${file} is not text. Save it as plain text or Markdown.` } : { text };
  } catch (error) {
    return { problem: `Cannot read ${file} (${messageOf(error)}).` };
  }
}
