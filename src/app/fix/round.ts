import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { InputError, messageOf } from '../../domain/errors.js';
import { sha256 } from '../../domain/hash.js';
import type { ReviewRecord } from '../../domain/record.js';
import type { Snapshot } from '../../review/ports/source.js';
import { applyFixes, type Fixable } from '../apply-fixes.js';
import { WorkFile } from './work-file.js';

export interface FixedFile {
  path: string;
  before: string;
  /** From the top of the file. */
  applied: Fixable[];
}

export interface Round {
  fixed: FixedFile[];
  /** A sentence for each fix or file that was left alone. */
  refusals: string[];
}

/** The findings whose fix may be applied as it is. */
export function fixablesOf({ findings, files }: ReviewRecord): Fixable[] {
  const reviewed = new Set(files.filter(({ status }) => status === 'reviewed').map(({ path }) => path));
  return findings.filter(
    (finding): finding is Fixable => finding.fix_checked && finding.fix !== null && reviewed.has(finding.location.file),
  );
}

/** Writes fixes to the work tree. `head` is that tree as it was reviewed. */
export async function applyRound(
  fixables: readonly Fixable[],
  head: Snapshot,
  root: string,
  rounds: RoundCount,
): Promise<Round> {
  const refusals: string[] = [];
  const leaveAlone = (path: string, error: unknown) =>
    refusals.push(`Not fixed: ${path}, because ${messageOf(error)}.`);

  const planned: (FixedFile & { file: WorkFile; bytes: Buffer })[] = [];
  for (const path of new Set(fixables.map(({ location }) => location.file))) {
    const reviewed = await head.source.read(path);
    try {
      if (reviewed.kind !== 'text') throw new Error('it is not a text file');
      const file = WorkFile.open(root, path, reviewed.text);
      const own = fixables.filter(({ location }) => location.file === path);
      const { text, applied, skipped } = await applyFixes(file.text, own);
      for (const { finding, why } of skipped) leaveAlone(`${path}:${finding.location.line}`, why);
      if (applied.length > 0) planned.push({ path, before: file.text, applied, file, bytes: file.encode(text) });
    } catch (error) {
      leaveAlone(path, error);
    }
  }

  rounds.begin(planned);
  const fixed: FixedFile[] = [];
  for (const plan of planned) {
    try {
      plan.file.write(plan.bytes);
      fixed.push(plan);
    } catch (error) {
      leaveAlone(plan.path, error);
    }
  }
  return { fixed, refusals };
}

const FILE_NAME = 'round-count.json';

/** A round is known by the hash of each file that it wrote. */
const roundSchema = z.array(z.tuple([z.string(), z.string()]));
const savedSchema = z.object({ base: z.string(), rounds: z.array(roundSchema) });
type SavedRound = z.infer<typeof roundSchema>;

/** Counts the rounds of fixes, across the runs that share a folder of answers. */
export class RoundCount {
  private readonly file: string | null;
  private readonly rounds: SavedRound[];

  /** A saved round counts while the work tree holds some of its result, so one that was undone or never written does not. */
  constructor(
    folder: string | undefined,
    root: string,
    private readonly base: string,
  ) {
    this.file = folder === undefined ? null : join(folder, FILE_NAME);
    const saved = this.file !== null && existsSync(this.file) ? read(this.file) : null;
    const rounds = saved?.base === base ? saved.rounds : [];
    const holds = ([path, hash]: SavedRound[number]) =>
      existsSync(join(root, path)) && sha256(readFileSync(join(root, path))) === hash;
    this.rounds = rounds.slice(0, rounds.findLastIndex((round) => round.some(holds)) + 1);
  }

  get count(): number {
    return this.rounds.length;
  }

  /** To be called before the files are written, so that an interrupted round is never forgotten. */
  begin(files: readonly { path: string; bytes: Buffer }[]): void {
    if (files.length === 0) return;
    this.rounds.push(files.map(({ path, bytes }) => [path, sha256(bytes)]));
    if (this.file === null) return;
    mkdirSync(dirname(this.file), { recursive: true });
    writeFileSync(`${this.file}.new`, JSON.stringify({ base: this.base, rounds: this.rounds }));
    renameSync(`${this.file}.new`, this.file);
  }
}

function read(file: string): z.infer<typeof savedSchema> {
  try {
    return savedSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
  } catch (cause) {
    throw new InputError(`${file} is damaged. Delete it to count the rounds of fixes anew.`, { cause });
  }
}
