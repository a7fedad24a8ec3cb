import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { decodeText } from '../../domain/decode.js';
import { InputError, messageOf } from '../../domain/errors.js';
import { locationSchema } from '../../domain/finding.js';
import { describeIssue } from '../../domain/schema-issue.js';
import { clip } from '../../domain/text.js';
import { packagePath } from '../../install/package-root.js';

const PARTS = ['tuning', 'test'] as const;
const MAX_PROBLEMS_SHOWN = 20;

const commit = z.string().regex(/^(?:[0-9a-f]{40}|[0-9a-f]{64})$/, 'give a full commit hash');

const defectSchema = z
  .strictObject({ ...locationSchema.shape, description: z.string().trim().min(1), evidence: commit.nullish() })
  .refine(({ line, end_line }) => end_line === null || end_line >= line, 'it ends before it starts');
export type Defect = z.infer<typeof defectSchema>;

const rowSchema = z
  .strictObject({
    id: z.string().min(1),
    // It becomes part of a path and of a URL.
    repo: z.string().regex(/^\w[\w.-]*\/(?!\.\.?$)[\w.-]+$/, 'give it as owner/name'),
    base: commit,
    head: commit,
    language: z.string().trim().min(1),
    part: z.enum(PARTS),
    kind: z.enum(['defective', 'clean']),
    origin: z.enum(['aacr', 'regression', 'history', 'pull-request']),
    /** A pull request's number, and what the reviewer is told of its purpose. */
    pull: z.int().positive().nullish(),
    title: z.string().optional(),
    body: z.string().optional(),
    fix: commit.nullable(),
    defects: z.array(defectSchema),
  })
  .refine((row) => row.base !== row.head, 'base and head are the same commit')
  .refine((row) => row.kind !== 'clean' || row.defects.length === 0, 'a clean row has no defects')
  .refine((row) => row.kind !== 'defective' || row.defects.length > 0, 'a defective row needs a defect');
export type Row = z.infer<typeof rowSchema>;

export function ownCorpusFile(): string {
  return packagePath('fixtures', 'corpus', 'changes.jsonl');
}

/** Refuses a corpus with any bad row, naming file and line. */
export async function readCorpus(file: string): Promise<Row[]> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new InputError(`Cannot read the corpus ${file}: ${messageOf(error)}`, { cause: error });
  });
  const rows: Row[] = [];
  const problems: string[] = [];
  const conflictOf = conflictFinder();
  for (const [index, text] of decodeText(bytes)
    .split(/\r\n?|\n/)
    .entries()) {
    if (text.trim() === '') continue;
    const row = parseRow(text);
    const problem = typeof row === 'string' ? row : conflictOf(row, index + 1);
    if (typeof row !== 'string') rows.push(row);
    if (problem !== null && problems.push(`${file}:${index + 1}: ${clip(problem, 300)}`) === MAX_PROBLEMS_SHOWN) break;
  }
  if (problems.length > 0) throw new InputError(problems.join('\n'));
  if (rows.length === 0) throw new InputError(`${file} has no rows. A corpus holds one JSON object a line.`);
  return rows;
}

export function rowsOfPart(rows: readonly Row[], part: string | undefined): readonly Row[] {
  if (part === undefined) return rows;
  const chosen = rows.filter((row) => row.part === part);
  if (chosen.length === 0) throw new InputError(`No row is in the part "${part}". Parts are ${PARTS.join(' and ')}.`);
  return chosen;
}

/** The row, or what is wrong with it. */
function parseRow(text: string): Row | string {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    return `not JSON: ${messageOf(error)}`;
  }
  const parsed = rowSchema.safeParse(value);
  return parsed.success ? parsed.data : describeIssue(parsed.error);
}

/** Says how each row conflicts with those before it, if it does. */
function conflictFinder(): (row: Row, line: number) => string | null {
  const lineOf = new Map<string, number>();
  return (row, line) => {
    const repo = row.repo.toLowerCase();
    const id = `the id ${row.id}`;
    const change = `the change ${repo} ${row.base}..${row.head}`;
    const inPart = (part: string) => `${repo} in the ${part} part`;
    const rivals = [id, change, ...PARTS.filter((part) => part !== row.part).map(inPart)];
    const rival = rivals.find((key) => lineOf.has(key));
    if (rival !== undefined) return `conflicts with line ${String(lineOf.get(rival))}, which has ${rival}`;
    for (const key of [id, change, inPart(row.part)]) lineOf.set(key, line);
    return null;
  };
}
