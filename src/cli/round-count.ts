import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { InputError } from '../domain/errors.js';
import { sha256 } from '../domain/hash.js';

const FILE_NAME = 'round-count.json';

/** A round is known by the hash of each file that it wrote. */
const roundSchema = z.array(z.tuple([z.string(), z.string()]));
const savedSchema = z.object({ base: z.string(), rounds: z.array(roundSchema) });
type Round = z.infer<typeof roundSchema>;

/** Counts the rounds of fixes, across the runs that share a folder of answers. */
export class RoundCount {
  private readonly file: string | null;
  private readonly rounds: Round[];

  /** A saved round counts while the work tree holds some of its result, so one that was undone or never written does not. */
  constructor(
    folder: string | undefined,
    root: string,
    private readonly base: string,
  ) {
    this.file = folder === undefined ? null : join(folder, FILE_NAME);
    const saved = this.file !== null && existsSync(this.file) ? read(this.file) : null;
    const rounds = saved?.base === base ? saved.rounds : [];
    const holds = ([path, hash]: Round[number]) =>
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
