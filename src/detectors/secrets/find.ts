import type { DiffLine, FileChange } from '../../domain/change.js';
import { findAssignments, findPositional } from './assignments.js';
import { kindOf } from './file-kind.js';
import { findNearby } from './nearby.js';
import { findPrivateKeys } from './private-keys.js';
import { isPublicByDesign } from './public-keys.js';
import type { Span } from './span.js';
import { findTokens } from './tokens.js';
import { findUrlPasswords } from './url-passwords.js';

/** The one finder behind both reporting and masking. Spans may overlap. */
export async function findSecrets(text: string, path?: string): Promise<Span[]> {
  const kind = kindOf(path);
  const unescaped = blankEscapes(text);
  const byShape = [...(await findTokens(unescaped, kind)), ...findPrivateKeys(unescaped, kind)];
  const assigned =
    kind.syntax === 'lockfile'
      ? []
      : [...findAssignments(text, kind), ...findPositional(text, kind), ...findNearby(unescaped, kind)];
  return [...byShape, ...findUrlPasswords(text, kind), ...assigned].map((span) =>
    span.certainty !== 'possible' && isPublicByDesign(text, span, path) ? { ...span, certainty: 'possible' } : span,
  );
}

/** In a string literal the `n` of `\n` would join the token after it, and `\/` would split one. Offsets are kept. */
function blankEscapes(text: string): string {
  return text.replace(/\\[nrt]/g, '  ').replaceAll('\\/', '//');
}

/** Every heading and line of a file as one text, so that a secret is followed from line to line. */
export interface Listing {
  text: string;
  /** The diff's line for each line of `text`; null for a heading. */
  lines: (DiffLine | null)[];
  spans: Span[];
}

const listings = new WeakMap<FileChange, Promise<Listing>>();

/** Scanning, examining and masking a file share one search. */
export function secretsIn(file: FileChange): Promise<Listing> {
  const listing = listings.get(file) ?? list(file);
  listings.set(file, listing);
  return listing;
}

async function list({ path, hunks }: FileChange): Promise<Listing> {
  const text = hunks.flatMap((hunk) => [hunk.heading, ...hunk.lines.map((line) => line.text)]).join('\n');
  return { text, lines: hunks.flatMap((hunk) => [null, ...hunk.lines]), spans: await findSecrets(text, path) };
}
