import type { FileChange } from '../domain/change.js';
import { MASK } from '../domain/defect-code.js';
import { editSchema } from '../domain/finding.js';
import { clip } from '../domain/text.js';
import type { Redactor } from '../review/ports/detectors.js';

export const LONGEST_PROSE = 1000;

/** The only fields of a record or a memory that are not masked: words of our own, hashes, and the paths that link them. */
const STRUCTURAL = new Set([
  ...['verdict', 'status', 'outcome', 'severity', 'side', 'mode', 'fail_on', 'history', 'by', 'backed_by', 'code'],
  'kind',
  ...['id', 'rule_id', 'rules', 'unit', 'run_id', 'fingerprint', 'anchor', 'started_at', 'finished_at'],
  ...['sha', 'sha256', 'base_sha', 'head_sha', 'diff_sha256', 'rubric_sha256', 'path', 'file', 'files'],
  // A run of hashes looks like a token, and a masked one would have its answer paid for again.
  ...['passages', 'key', 'salt', 'around', 'cause', 'secret_mark', 'proved_at', 'base_path'],
]);

/** The fields that hold free text, each with the length that it is cut to. */
const LONGEST: Partial<Record<string, number>> = {
  reason: LONGEST_PROSE,
  why: LONGEST_PROSE,
  message: LONGEST_PROSE,
  missing: LONGEST_PROSE,
  detail: LONGEST_PROSE,
  warnings: LONGEST_PROSE,
  summary: LONGEST_PROSE,
  query: LONGEST_PROSE,
  value: LONGEST_PROSE,
  quote: 400,
  lookFor: 400,
};

/**
 * A copy with every field masked unless it is structural, and free text bounded. An agent reads the tree unmasked, and a provider's error can
 * echo anything, so masking the prompts is not enough.
 */
export async function maskProse<T>(data: T, redactor: Redactor): Promise<T> {
  // Errors and reasons repeat for every rule and file.
  const masked = new Map<string, Promise<string>>();
  function mask(text: string): Promise<string> {
    const result = masked.get(text) ?? redactor.text(text);
    masked.set(text, result);
    return result;
  }

  async function walk(value: unknown, key: string): Promise<unknown> {
    if (typeof value === 'string') {
      // A fix is applied byte for byte, so one that would need masking is dropped.
      if (key === 'fix') return (await mask(value)) === value ? value : null;
      return STRUCTURAL.has(key) ? value : clip(await mask(value), LONGEST[key] ?? Infinity);
    }
    if (value === null || typeof value !== 'object') return value;
    const entries: [string, unknown][] = [];
    for (const [name, item] of Object.entries(value))
      entries.push([name, await walk(item, Array.isArray(value) ? key : name)]);
    if (!Array.isArray(value)) return Object.fromEntries(entries);
    const items = entries.map(([, item]) => item);
    return key === 'edits' && items.some(writesMask) ? [] : items;
  }
  return (await walk(data, '')) as T;
}

function writesMask(edit: unknown): boolean {
  return editSchema.parse(edit).added.some((line) => line.includes(MASK));
}

/** The first pass only learns, so a value found in any file is masked in all of them, whatever their order. */
export async function maskFiles(files: readonly FileChange[], redactor: Redactor): Promise<FileChange[]> {
  for (const file of files) await redactor.file(file);
  return Promise.all(files.map((file) => redactor.file(file)));
}
