import { countChanges, linesOf, type DiffLine, type FileChange } from '../../domain/change.js';
import type { Source } from '../ports/source.js';

/** Far enough down to pass a licence. */
const OPENING_LINES = 25;
const HEADER_CHARS = 300;

/** Each read may be an API request. They go to the largest changes; a generated file that misses out is reviewed. */
const BASE_READS = 20;

type IsHeader = (text: string) => boolean;

/** The files that said they were generated before the change, and still say so after it. */
export async function findGenerated(
  files: FileChange[],
  patterns: string[],
  base: Source | null,
): Promise<Set<FileChange>> {
  const headers = patterns.map((pattern) => new RegExp(pattern, 'i'));
  const isHeader: IsHeader = (text) => headers.some((header) => header.test(text.slice(0, HEADER_CHARS)));
  const edited = files.filter(
    ({ status, hunks }) => (status === 'modified' || status === 'renamed') && hunks.length > 0,
  );
  const generated = new Set(edited.filter((file) => diffShowsHeader(file, isHeader)));
  if (!base || headers.length === 0) return generated;

  const undecided = edited.filter((file) => !generated.has(file) && oldOpening(file).length < OPENING_LINES);
  await Promise.all(
    largest(undecided, BASE_READS).map(async (file) => {
      if (await baseHasUntouchedHeader(file, isHeader, base)) generated.add(file);
    }),
  );
  return generated;
}

/** A header may be rewritten, as when it holds the generator's version. */
function diffShowsHeader(file: FileChange, isHeader: IsHeader): boolean {
  const newOpening = linesOf(file).filter(({ newLine }) => newLine !== null && newLine <= OPENING_LINES);
  return [oldOpening(file), newOpening].every((lines) => lines.some((line) => isHeader(line.text)));
}

async function baseHasUntouchedHeader(file: FileChange, isHeader: IsHeader, base: Source): Promise<boolean> {
  const before = await base.read(file.oldPath ?? file.path);
  if (before.kind !== 'text') return false;
  const shown = new Set(oldOpening(file).map((line) => line.oldLine));
  return before.text.split(/\r?\n/, OPENING_LINES).some((text, index) => !shown.has(index + 1) && isHeader(text));
}

function oldOpening(file: FileChange): DiffLine[] {
  return linesOf(file).filter(({ oldLine }) => oldLine !== null && oldLine <= OPENING_LINES);
}

function largest(files: FileChange[], count: number): FileChange[] {
  return files
    .map((file) => ({ file, ...countChanges(file) }))
    .sort((a, b) => b.additions + b.deletions - (a.additions + a.deletions))
    .slice(0, count)
    .map(({ file }) => file);
}
