import type { Change, FileChange } from '../../domain/change.js';
import type { Redactor } from '../../review/ports/detectors.js';
import { findSecrets, secretsIn } from './find.js';
import { KnownValues } from './known-values.js';
import { mask } from './span.js';

const SHORTEST_CREDENTIAL = 8;

/**
 * Masks what the scan finds, the given credentials, and every value that `file` has met so far.
 * `text` learns nothing, so its result never depends on the order of other calls to it.
 */
export function createRedactor(credentials: readonly string[]): Redactor {
  const known = new KnownValues();
  for (const line of credentials.flatMap((credential) => credential.split('\n'))) {
    if (line.trim().length >= SHORTEST_CREDENTIAL) known.add(line.trim(), true);
  }
  return {
    async text(text, path) {
      return mask(text, [...(await findSecrets(text, path)), ...known.findIn(text)]);
    },
    async file(file) {
      const { text, spans } = await secretsIn(file);
      for (const { start, end, certainty } of spans) known.add(text.slice(start, end), certainty === 'known');
      const ranges = [...spans, ...known.findIn(text)];
      return ranges.length === 0 ? file : withRows(file, mask(text, ranges).split('\n'));
    },
  };
}

/** The first pass only learns, so a value found in any file is masked in all of them, whatever their order. */
export async function redactChange(redactor: Redactor, change: Change): Promise<Change> {
  for (const file of change.files) await redactor.file(file);
  return { ...change, files: await Promise.all(change.files.map((file) => redactor.file(file))) };
}

function withRows(file: FileChange, rows: readonly string[]): FileChange {
  let row = 0;
  const next = () => rows[row++] ?? '';
  return {
    ...file,
    hunks: file.hunks.map((hunk) => ({
      heading: next(),
      lines: hunk.lines.map((line) => ({ ...line, text: next() })),
    })),
  };
}
