import { linesOf, positionOf, type DiffLine, type FileChange } from '../../domain/change.js';
import { ranToItsEnd, type CheckEntry } from '../../domain/check.js';
import { DEFECT_CODES } from '../../domain/defect-code.js';
import { DETECTOR_UNIT, listedSchema, type Listed, type Location } from '../../domain/finding.js';
import { anchorsOf } from '../../domain/fingerprint.js';
import { sha256 } from '../../domain/hash.js';
import { collapseSpace } from '../../domain/text.js';
import type { Candidate } from '../candidate.js';
import type { Terms } from '../decide.js';
import type { PreparedFile } from '../prepare/prepare.js';
import type { Memory } from './memory.js';

type Remembered = Memory['findings'][number];

/**
 * The earlier findings as candidates, at the lines where they are now. One that this run could not have seen is not
 * among them: it waits in the memory. What detectors and tools established alone is gone unless they raise it again.
 */
export function earlierFindings(
  memory: Memory,
  files: readonly PreparedFile[],
  checks: readonly CheckEntry[],
  { rubric, scopes }: Terms,
): Candidate[] {
  const byPath = new Map(files.map((prepared) => [prepared.file.path, prepared]));
  const followed = memory.findings.flatMap((finding): Candidate | [] => {
    const { rule_id, location, unit, tool, backed_by } = finding;
    const { status, masked } = byPath.get(location.file) ?? {};
    if (tool !== null && !checks.every(ranToItsEnd)) return [];
    if (status === 'unreviewed' || (status === 'skipped' && unit !== DETECTOR_UNIT)) return [];

    const line = tool === null && backed_by.includes('triage') && masked && relocate(finding, masked);
    if (!line) return gone(finding, tool === null ? 'The cited code has changed.' : `${tool} no longer reports it.`);
    if (!rubric.some(({ id }) => id === rule_id) || scopes.get(location.file)?.rulesOff.includes(rule_id)) return [];
    // Only the first line is known to be unchanged, so a range and its fix cannot be vouched for.
    return {
      ...asCandidate(finding),
      unit: DETECTOR_UNIT,
      location: { file: location.file, ...positionOf(line), end_line: null },
      quote: line.text,
      earlier: { listed: listedSchema.parse(finding), fix: location.end_line === null ? finding.fix : null },
    };
  });
  return [...followed, ...memory.fixed.map((note) => gone(note, note.why))];
}

function gone(finding: Listed, why: string): Candidate {
  return { ...asCandidate(finding), earlier: { listed: listedSchema.parse(finding), fix: null, gone: why } };
}

function asCandidate(finding: Listed): Candidate {
  return { ...listedSchema.parse(finding), code: DEFECT_CODES.find((code) => code === finding.code) ?? null };
}

/** How a later run finds a cited line again. `around` has hashes of the line above, the line itself and the one below. */
export function traceTo({ side, line }: Location, file: FileChange | undefined): Pick<Remembered, 'anchor' | 'around'> {
  const anchored = file && anchorsOf(file).get(`${side} ${line}`);
  if (!anchored) return { anchor: '', around: [] };
  const lines = linesOf(file);
  return { anchor: anchored.anchor, around: hashesAround(lines, lines.indexOf(anchored.line)) };
}

/**
 * The line that a trace leads to. An anchor counts identical lines, so it slips when a copy above is added or removed;
 * the neighbours then tell which copy is meant.
 */
function relocate({ anchor, around: [above, code, below] }: Remembered, file: FileChange): DiffLine | undefined {
  const lines = linesOf(file);
  const scored = [...anchorsOf(file).values()].map((entry, index) => {
    const around = hashesAround(lines, index);
    const neighbours = around[1] === code ? Number(around[0] === above) + Number(around[2] === below) : 0;
    return { line: entry.line, likeness: Number(entry.anchor === anchor) + 2 * neighbours };
  });
  return scored.filter(({ likeness }) => likeness > 0).sort((a, b) => b.likeness - a.likeness)[0]?.line;
}

function hashesAround(lines: readonly DiffLine[], index: number): string[] {
  return [lines[index - 1], lines[index], lines[index + 1]].map((line) =>
    line ? sha256(`${line.kind} ${collapseSpace(line.text)}`).slice(0, 8) : '',
  );
}
