import type { FileChange } from '../domain/change.js';
import { composeHunks } from './compose-hunks.js';
import { type FilePatch, UNKNOWN_VERSION } from './file-patch.js';

/** The sum of the patches to one file, given oldest first. */
export function composePatches(
  path: string,
  patches: FilePatch[],
): Pick<FilePatch, 'content' | 'hunks' | 'before' | 'after'> {
  const content = contentOf(patches);
  const hasLines = content === 'text' || content === 'symlink';
  const hunksByPatch = patches.map((patch) => patch.hunks);
  const hunks = hasLines ? composeHunks(path, hunksByPatch) : [];
  // A pure rename says nothing of the content, so the nearest patch that does speaks for it.
  const told = patches.filter(({ before, after }) => (before.mode ?? after.mode ?? before.id) !== null);
  return { content, hunks, before: told[0]?.before ?? UNKNOWN_VERSION, after: told.at(-1)?.after ?? UNKNOWN_VERSION };
}

function contentOf(patches: FilePatch[]): FileChange['content'] {
  const kinds = patches
    .filter((patch) => patch.content !== 'text' || patch.hunks.length > 0)
    .map((patch) => patch.content);
  if (kinds.at(-1) === 'binary') return 'binary';
  if (kinds.includes('binary') || kinds.includes('unavailable')) return 'unavailable';
  return kinds.findLast((kind) => kind !== 'submodule') ?? kinds[0] ?? 'text';
}
