import { InputError } from '../../domain/errors.js';
import { compareText } from '../../domain/text.js';
import { composePatches } from '../compose.js';
import type { FilePatch } from '../file-patch.js';
import { MisfitError } from '../refusals.js';
import type { Sections } from '../sections.js';

/** What has happened to one file so far. */
interface History {
  /** Its path before the series, or null if the series added it. */
  origin: string | null;
  copied: boolean;
  patches: FilePatch[];
}

/** One patch for each path. A log may run either way, so its order is the one in which its patches fit. */
export function mergeSeries({ commits, oldestFirst }: Sections): FilePatch[] {
  const steps = commits.flatMap((commit) => splitAtRepeats(commit.patches));
  if (steps.length <= 1) return steps.flat();
  if (oldestFirst) return replay(steps);

  const forward = tryReplay(steps);
  const backward = tryReplay(steps.toReversed());
  if (forward instanceof MisfitError) {
    if (backward instanceof MisfitError) throw backward;
    return backward;
  }
  if (backward instanceof MisfitError || JSON.stringify(forward) === JSON.stringify(backward)) return forward;
  const first = commits[0]?.date;
  const last = commits.at(-1)?.date;
  if (first && last && first !== last) return first < last ? forward : backward;
  if (commits.length === 1) return forward;
  throw new InputError(
    'The commits fit together in either order, and no dates tell which came first. ' +
      'Review the whole range as one diff: `git diff BASE...HEAD`.',
  );
}

/** Diffs that were joined with nothing between them part where a file comes up again. */
function splitAtRepeats(patches: FilePatch[]): FilePatch[][] {
  const steps: FilePatch[][] = [];
  const written = new Map<string, FilePatch['status']>();
  const movedAway = new Set<string>();
  for (const patch of patches) {
    const source = patch.status === 'renamed' ? patch.oldPath : null;
    const movesEarlierWork = source !== null && written.has(source) && written.get(source) !== 'renamed';
    const editsMovedFile = source === null && movedAway.has(patch.path);
    if (steps.length === 0 || written.has(patch.path) || movesEarlierWork || editsMovedFile) {
      steps.push([]);
      written.clear();
      movedAway.clear();
    }
    steps.at(-1)?.push(patch);
    written.set(patch.path, patch.status);
    if (source !== null) movedAway.add(source);
  }
  return steps;
}

function tryReplay(steps: FilePatch[][]): FilePatch[] | MisfitError {
  try {
    return replay(steps);
  } catch (error) {
    if (error instanceof MisfitError) return error;
    throw error;
  }
}

function replay(steps: FilePatch[][]): FilePatch[] {
  /** By current path. Null where the series has left no file. */
  const tree = new Map<string, History | null>();
  /** By origin. */
  const deleted = new Map<string, History>();
  for (const step of steps) {
    // The patches of one commit all read the tree as it was before that commit.
    const moves = step.map((patch) => ({ patch, history: historyBefore(patch, tree) }));
    for (const { path, oldPath, status } of step) {
      if (status !== 'added' && status !== 'copied') tree.set(oldPath ?? path, null);
    }
    for (const { patch, history } of moves) {
      if (tree.get(patch.path)) throw new MisfitError(patch.path);
      history.patches.push(patch);
      if (patch.status !== 'deleted') tree.set(patch.path, history);
      else if (history.origin !== null && !history.copied) deleted.set(history.origin, history);
    }
  }
  return [...new Set([...tree.keys(), ...deleted.keys()])]
    .sort(compareText)
    .flatMap((path) => outcome(path, tree.get(path), deleted.get(path)) ?? []);
}

function historyBefore(patch: FilePatch, tree: Map<string, History | null>): History {
  if (patch.status === 'added') return { origin: null, copied: false, patches: [] };
  const source = patch.oldPath ?? patch.path;
  if (tree.get(source) === null) throw new MisfitError(source);
  const history = tree.get(source) ?? { origin: source, copied: false, patches: [] };
  // Ids reveal a missing patch even when the lines on show happen to agree.
  const reached = history.patches.findLast(({ after }) => after.id !== null)?.after.id;
  if (reached && patch.before.id !== null && !sameId(reached, patch.before.id)) throw new MisfitError(source);
  return patch.status === 'copied' ? { ...history, copied: true, patches: [...history.patches] } : history;
}

/** The net change at a path, from the file that is there now and the one that was there at first and is gone. */
function outcome(path: string, present: History | null | undefined, gone: History | undefined): FilePatch | null {
  if (!present) return gone ? summed(path, null, 'deleted', gone.patches) : null;
  const { origin, copied, patches } = present;
  if (gone && origin !== null) {
    // The diff does not hold the lines of the file that moved in, so the two cannot be compared.
    throw new MisfitError(path);
  }
  if (!gone && origin === null) return summed(path, null, 'added', patches);
  if (!gone && origin !== path) return summed(path, origin, copied ? 'copied' : 'renamed', patches);
  const patch = summed(path, null, 'modified', [...(gone?.patches ?? []), ...patches]);
  return patches.length + (gone?.patches.length ?? 0) > 1 && isUndone(patch) ? null : patch;
}

function summed(path: string, oldPath: string | null, status: FilePatch['status'], patches: FilePatch[]): FilePatch {
  const [only] = patches;
  return { ...(only && patches.length === 1 ? only : composePatches(path, patches)), path, oldPath, status };
}

function isUndone({ before, after, content, hunks }: FilePatch): boolean {
  if (before.mode !== after.mode) return false;
  if (before.id !== null && after.id !== null) return sameId(before.id, after.id);
  return content === 'text' && hunks.length === 0;
}

function sameId(a: string, b: string): boolean {
  return a.startsWith(b) || b.startsWith(a);
}
