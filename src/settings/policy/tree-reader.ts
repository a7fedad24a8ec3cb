import type { Change } from '../../domain/change.js';
import { compareText } from '../../domain/text.js';
import type { Source, SourceFile } from '../../review/ports/source.js';

/** No real tree is deeper, and a path in a diff can be of any length. */
const DEEPEST_FOLDER = 64;

/** A file that is there, though perhaps not readable. */
export type Present = Exclude<SourceFile, { kind: 'absent' }> & { path: string };

/** Yields those of `paths` that exist, in order, and reads no further than it is asked to. */
export type TreeReader = (paths: readonly string[]) => AsyncGenerator<Present>;

/** Lists first, because each read may be a request. A listing with gaps proves nothing, so then every path is tried. */
export async function treeReader(source: Source): Promise<TreeReader> {
  const { entries, partial } = await source.list('');
  const listed = new Set(entries);
  return async function* (paths) {
    for (const path of paths.filter((wanted) => partial !== null || listed.has(wanted))) {
      const file = await source.read(path);
      if (file.kind !== 'absent') yield { ...file, path };
    }
  };
}

export function touchedPaths(change: Change | null): string[] {
  return (change?.files ?? []).flatMap(({ path, oldPath }) => (oldPath === null ? [path] : [oldPath, path]));
}

/** The root (empty) and every folder above one of `paths`, each ending in a slash, outermost first. */
export function foldersAbove(paths: readonly string[]): string[] {
  const folders = new Set(['']);
  for (const path of paths) {
    let folder = '';
    for (const name of path.split('/', DEEPEST_FOLDER).slice(0, -1)) folders.add((folder += `${name}/`));
  }
  return [...folders].sort((a, b) => a.split('/').length - b.split('/').length || compareText(a, b));
}
