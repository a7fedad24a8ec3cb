import { linesOf, type Change, type FileChange } from '../../domain/change.js';
import type { Guardrails } from '../../domain/guardrails.js';
import { scopeOfFile, type Policy, type Scope } from '../../domain/policy.js';
import type { Rubric } from '../../domain/rubric.js';
import { counted } from '../../domain/text.js';
import type { Source } from '../ports/source.js';
import { findGenerated } from './generated.js';
import { SkipPolicy } from './skipped-paths.js';

export interface Coverage {
  file: FileChange;
  /** `skipped` is a choice of policy. `unreviewed` should have been read and could not be. */
  status: 'reviewed' | 'skipped' | 'unreviewed';
  reason: string | null;
}

/** Decides which files are read. Nothing that the change itself brings about can excuse code from review. */
export async function classifyFiles(change: Change, guardrails: Guardrails, base: Source | null): Promise<Coverage[]> {
  const policy = new SkipPolicy(guardrails.skip, change, base);
  const byPath = await Promise.all(
    change.files.map(async (file) => ({ file, reason: await policy.reasonToSkip(file) })),
  );
  const remaining = byPath.filter(({ reason }) => reason === null).map(({ file }) => file);
  const generated = await findGenerated(remaining, guardrails.skip.generated_headers, base);
  return byPath.map(({ file, reason }) => {
    if (reason !== null) return { file, status: 'skipped', reason };
    if (generated.has(file)) return { file, status: 'skipped', reason: 'generated' };
    return { file, ...byContent(file, policy, guardrails.limits.line_chars) };
  });
}

function byContent(file: FileChange, policy: SkipPolicy, lineChars: number): Omit<Coverage, 'file'> {
  switch (file.content) {
    case 'submodule':
      return { status: 'skipped', reason: 'submodule' };
    case 'unavailable':
      return { status: 'unreviewed', reason: 'its changed lines are not in the diff' };
    case 'binary':
      if (!policy.mayBeBinary(file.path)) return { status: 'unreviewed', reason: 'binary where text is expected' };
      if (!policy.mayBeBinary(file.oldPath ?? file.path))
        return { status: 'unreviewed', reason: 'source turned binary' };
      return { status: 'skipped', reason: 'binary' };
    case 'text':
    case 'symlink':
      return linesOf(file).some((line) => line.kind !== 'context' && line.text.length > lineChars)
        ? { status: 'unreviewed', reason: `a line is longer than ${counted(lineChars, 'character')}` }
        : { status: 'reviewed', reason: null };
  }
}

/** Skips what the team's settings leave out, even a file that could not have been read. */
export function applyPolicy(coverage: readonly Coverage[], policy: Policy, rubric: Rubric): Coverage[] {
  const reasonFor = ({ ignored, mode, rulesOff }: Scope) => {
    if (mode === 'off') return 'review is off';
    return ignored ?? (rulesOff.length === rubric.length ? 'every rule is off' : null);
  };
  return coverage.map((entry) => {
    const reason = reasonFor(scopeOfFile(policy, entry.file));
    return reason === null ? entry : { ...entry, status: 'skipped', reason };
  });
}
