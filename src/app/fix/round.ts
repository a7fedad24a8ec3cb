import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { isSoundFix } from '../../detectors/fix-check.js';
import { InputError, messageOf } from '../../domain/errors.js';
import type { Edit, Finding } from '../../domain/finding.js';
import { applyEdits, editsByFile, overlap } from '../../domain/fix.js';
import { sha256 } from '../../domain/hash.js';
import type { ReviewRecord } from '../../domain/record.js';
import type { Snapshot } from '../../review/ports/source.js';
import { WorkFile } from './work-file.js';

export interface Round {
  /** The edits that were written, each with the rule of its finding. */
  applied: (Edit & { rule_id: string })[];
  /** A sentence for each fix that was left alone. */
  refusals: string[];
}

/** Throws the reason for leaving a finding's fix out. `edits` are its own and those of the fixes before it. */
export type Vet = (finding: Finding, edits: readonly Edit[]) => Promise<void>;

interface Target {
  head: Snapshot;
  root: string;
  rounds: RoundCount;
  /** Has the last word on each fix. */
  vet?: Vet | undefined;
}

/** Writes each fix to the work tree, whole or not at all. Of two that clash, the earlier wins. */
export async function applyRound(
  fixables: readonly Finding[],
  { files }: ReviewRecord,
  { head, root, rounds, vet }: Target,
): Promise<Round> {
  const open = async (path: string) => {
    if (!files.some((file) => file.path === path && file.status === 'reviewed'))
      throw new Error('it is not among the files that were reviewed');
    const reviewed = await head.source.read(path);
    if (reviewed.kind !== 'text') throw new Error('it is not a text file');
    return WorkFile.open(root, path, reviewed.text);
  };

  const round: Round = { applied: [], refusals: [] };
  const writes = new Map<string, Write>();
  for (const finding of fixables) {
    const { location, edits, rule_id } = finding;
    // Two fixes may need the very same edit, such as an import.
    const own = edits.filter(
      (edit) => !round.applied.some((other) => isDeepStrictEqual({ ...edit, rule_id: other.rule_id }, other)),
    );
    const planned: Write[] = [];
    const cited = `${location.file}:${location.line}`;
    let subject = cited;
    try {
      if (own.some((edit) => round.applied.some((other) => overlap(edit, other))))
        throw new Error('it overlaps another fix');
      for (const [path, all] of editsByFile([...round.applied, ...own])) {
        if (!own.some(({ file }) => file === path)) continue;
        subject = path === location.file ? cited : `${cited}, which needs an edit of ${path}`;
        const file = await open(path);
        if (!(await isSoundFix(file.text, path, all)))
          throw new Error('together with the other fixes it would break the file');
        planned.push({ path, file, bytes: file.encode(applyEdits(file.text, all)) });
      }
      subject = cited;
      await vet?.(finding, [...round.applied, ...own]);
      for (const write of planned) writes.set(write.path, write);
      round.applied.push(...own.map((edit) => ({ ...edit, rule_id })));
    } catch (error) {
      round.refusals.push(`Not fixed: ${subject}, because ${messageOf(error)}.`);
    }
  }

  rounds.begin([...writes.values()]);
  const failure = writeAll([...writes.values()]);
  return failure === null ? round : { applied: [], refusals: [...round.refusals, failure] };
}

interface Write {
  path: string;
  file: WorkFile;
  bytes: Buffer;
}

/** If one file cannot be written, those before it are put back. Gives the sentence that says so. */
function writeAll(writes: readonly Write[]): string | null {
  for (const [index, { path, file, bytes }] of writes.entries()) {
    try {
      file.write(bytes);
    } catch (error) {
      for (const written of writes.slice(0, index)) written.file.restore();
      return `Nothing was fixed: ${path} could not be written, because ${messageOf(error)}.`;
    }
  }
  return null;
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
