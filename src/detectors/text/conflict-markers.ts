import type { FileChange } from '../../domain/change.js';
import type { Detection } from '../../review/ports/detectors.js';
import { newSideOf, type NewLine } from '../excerpt.js';

/** Git labels its markers. A bare row of any of these signs may underline a heading. */
const MARKER = /^(?:<{7}|>{7}) [^<>]/;
const FENCE = /^ {0,3}(`{3,20}|~{3,20})(.?)/;
const MARKDOWN = /\.(?:mdx?|markdown)$/i;
/** Search-and-replace blocks, an edit format for language models, borrow the markers. */
const EDIT_BLOCK = /^(?:<{7} SEARCH|>{7} REPLACE)\b/;

/** One detection for each conflict, on the first of its markers that is added. */
export function findConflictMarkers(file: FileChange): Detection[] {
  const lines = file.hunks.flatMap((hunk) =>
    MARKDOWN.test(file.path) ? outsideFences(newSideOf(hunk)) : newSideOf(hunk),
  );
  const detections: Detection[] = [];
  let insideReported = false;
  for (const { kind, text, newLine } of lines) {
    if (!MARKER.test(text) || EDIT_BLOCK.test(text)) continue;
    const opens = text.startsWith('<');
    if (kind === 'added' && (opens || !insideReported)) {
      detections.push({
        code: 'correctness:conflict-marker',
        path: file.path,
        line: newLine,
        reason: 'A merge conflict marker was left in the file. Resolve the conflict and remove its markers.',
        conclusive: false,
      });
    }
    insideReported = opens && kind === 'added';
  }
  return detections;
}

function outsideFences(lines: NewLine[]): NewLine[] {
  let open: string | null = null;
  return lines.filter(({ text }) => {
    const [, fence, info] = FENCE.exec(text) ?? [];
    if (fence === undefined) return open === null;
    if (open === null) open = fence;
    else if (fence.startsWith(open) && !info?.trim()) open = null;
    return false;
  });
}
