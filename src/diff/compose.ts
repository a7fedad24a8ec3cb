import type { DiffLine, FileChange, Hunk } from '../domain/change.js';
import { UNKNOWN_VERSION, type FilePatch } from './file-patch.js';
import { MisfitError } from './refusals.js';

/** A file from top to bottom: the lines that a patch shows, and runs of unchanged ones that it does not. */
type Step = Shown | { kind: 'unseen'; count: number };

interface Shown {
  kind: DiffLine['kind'];
  text: string;
  heading: string;
}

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

/** The hunks that lead from before the first patch to after the last, numbered by those two versions. */
function composeHunks(path: string, patches: Hunk[][]): Hunk[] {
  return toHunks(keepRestoredLines(composeAll(path, patches.map(toSteps))));
}

/** By halves, so that a long series is not walked once for each patch. */
function composeAll(path: string, patches: Step[][]): Step[] {
  if (patches.length <= 1) return patches[0] ?? [];
  const half = patches.length >> 1;
  return composeTwo(path, composeAll(path, patches.slice(0, half)), composeAll(path, patches.slice(half)));
}

/** Walks the version in the middle, which the first patch writes and the second reads. */
function composeTwo(path: string, first: Step[], second: Step[]): Step[] {
  const steps: Step[] = [];
  const earlier = first.toReversed();
  const later = second.toReversed();
  for (;;) {
    const written = earlier.at(-1);
    const read = later.at(-1);
    if (!written || !read) return steps.concat(earlier.reverse(), later.reverse());
    if (written.kind === 'removed') steps.push(advance(earlier, written, 1));
    else if (read.kind === 'added') steps.push(advance(later, read, 1));
    else {
      const count = Math.min(lengthOf(written), lengthOf(read));
      const step = meet(path, advance(earlier, written, count), advance(later, read, count));
      if (step) steps.push(step);
    }
  }
}

function lengthOf(step: Step): number {
  return step.kind === 'unseen' ? step.count : 1;
}

/** Takes `count` lines of the step on top of the stack. */
function advance(stack: Step[], top: Step, count: number): Step {
  stack.pop();
  if (top.kind !== 'unseen') return top;
  if (top.count > count) stack.push({ kind: 'unseen', count: top.count - count });
  return { kind: 'unseen', count };
}

function meet(path: string, written: Step, read: Step): Step | null {
  if (written.kind === 'unseen') return read;
  if (read.kind === 'unseen') return written;
  if (written.text !== read.text) throw new MisfitError(path);
  if (written.kind !== 'added') return read;
  return read.kind === 'removed' ? null : written;
}

/** A line that one patch removes and a later one puts back has not changed. */
function keepRestoredLines(steps: Step[]): Step[] {
  const runs: Step[][] = [];
  let changed: Shown[] = [];
  for (const step of steps) {
    if (step.kind === 'added' || step.kind === 'removed') {
      changed.push(step);
      continue;
    }
    runs.push(trimRun(changed), [step]);
    changed = [];
  }
  return [...runs, trimRun(changed)].flat();
}

function trimRun(run: Shown[]): Shown[] {
  const removed = run.filter((step) => step.kind === 'removed');
  const added = run.filter((step) => step.kind === 'added');
  const most = Math.min(removed.length, added.length);
  let head = 0;
  while (head < most && removed[head]?.text === added[head]?.text) head += 1;
  let tail = 0;
  while (head + tail < most && removed.at(-1 - tail)?.text === added.at(-1 - tail)?.text) tail += 1;
  const kept = (step: Shown): Shown => ({ ...step, kind: 'context' });
  return [
    ...added.slice(0, head).map(kept),
    ...removed.slice(head, removed.length - tail),
    ...added.slice(head, added.length - tail),
    ...added.slice(added.length - tail).map(kept),
  ];
}

function toSteps(hunks: Hunk[]): Step[] {
  const steps: Step[] = [];
  let oldLine = 1;
  let newLine = 1;
  for (const { heading, lines } of hunks) {
    for (const line of lines) {
      const count = Math.max(0, line.kind === 'added' ? line.newLine - newLine : line.oldLine - oldLine);
      if (count > 0) steps.push({ kind: 'unseen', count });
      steps.push({ kind: line.kind, text: line.text, heading });
      oldLine += count + (line.kind === 'added' ? 0 : 1);
      newLine += count + (line.kind === 'removed' ? 0 : 1);
    }
  }
  return steps;
}

function toHunks(steps: Step[]): Hunk[] {
  const hunks: Hunk[] = [];
  let lines: DiffLine[] = [];
  let oldLine = 1;
  let newLine = 1;
  for (const step of steps) {
    if (step.kind === 'unseen') {
      oldLine += step.count;
      newLine += step.count;
      lines = [];
      continue;
    }
    const { kind, text, heading } = step;
    if (lines.length === 0) hunks.push({ heading, lines });
    if (kind === 'added') lines.push({ kind, text, oldLine: null, newLine: newLine++ });
    else if (kind === 'removed') lines.push({ kind, text, oldLine: oldLine++, newLine: null });
    else lines.push({ kind, text, oldLine: oldLine++, newLine: newLine++ });
  }
  return hunks.filter((hunk) => hunk.lines.some((line) => line.kind !== 'context'));
}
