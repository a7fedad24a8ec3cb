import type { Listing, Match, SourceFile } from '../review/ports/source.js';
import { BINARY, LINK, SUBMODULE } from './guard.js';

/** Text that no single line can hold finds nothing. */
export function isSearchable(text: string): boolean {
  return text !== '' && !/[\n\0]/.test(text);
}

export function matchAt(path: string, line: number, text: string): Match {
  return { path, line, text: text.replace(/^\uFEFF|\r$/g, '') };
}

export function firstMatches(matches: Match[], limit: number): Listing<Match> {
  return {
    entries: matches.slice(0, limit),
    partial: matches.length > limit ? `there are more matches than the first ${limit}` : null,
  };
}

/** Searches by reading each file in turn, for a source that has no faster way. */
export async function searchFiles(
  paths: string[],
  read: (path: string) => Promise<SourceFile>,
  text: string,
  limit: number,
): Promise<Listing<Match>> {
  if (!isSearchable(text)) return { entries: [], partial: null };
  const matches: Match[] = [];
  let missed: string | null = null;
  for (const path of paths) {
    const file = await read(path);
    if (hidesText(file)) missed ??= `${path} was not searched: ${file.reason}`;
    if (file.kind !== 'text' || !file.text.includes(text)) continue;
    for (const [index, line] of file.text.split('\n').entries()) {
      if (line.includes(text)) matches.push(matchAt(path, index + 1, line));
      if (matches.length > limit) return firstMatches(matches, limit);
    }
  }
  return { entries: matches, partial: missed };
}

function hidesText(file: SourceFile): file is SourceFile & { kind: 'unreadable' } {
  return file.kind === 'unreadable' && ![BINARY, LINK, SUBMODULE].includes(file);
}
