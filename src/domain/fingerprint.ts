import { linesOf, positionOf, type FileChange } from './change.js';
import type { Location } from './finding.js';
import { sha256 } from './hash.js';
import { collapseSpace } from './text.js';

/**
 * A defect's identity across pushes: rule, path, the cited code with its spacing folded, and which of the
 * identical lines it is. Line numbers and prose stay out, so a rebase or a reworded reason changes nothing.
 *
 * `ordinal` tells apart distinct defects that share both line and rule.
 */
export function fingerprint(ruleId: string, file: FileChange, location: Location, ordinal = 0): string {
  const lines = linesOf(file);
  const cited = lines.find((line) => {
    const position = positionOf(line);
    return position.side === location.side && position.line === location.line;
  });
  if (!cited) throw new Error(`${location.file}:${location.line} is not a line of the change`);

  const code = collapseSpace(cited.text);
  const occurrence = lines
    .filter((line) => line.kind === cited.kind && collapseSpace(line.text) === code)
    .indexOf(cited);
  return sha256(JSON.stringify([ruleId, file.path, cited.kind, code, occurrence, ordinal])).slice(0, 16);
}
