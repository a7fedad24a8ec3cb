import type { FileChange } from './change.js';
import type { DefectCode } from './defect-code.js';
import { strictestGate } from './gate.js';
import type { FailOn, Mode } from './options.js';

/** What a team's settings say about one path. */
export interface Scope {
  /** Why the path is not reviewed, as a short phrase. */
  ignored: string | null;
  /** It is reviewed even if it looks vendored, generated or like data. */
  included: boolean;
  mode: Mode;
  failOn: FailOn | undefined;
  /** Ids of the rubric's rules that do not apply here, in the rubric's order. */
  rulesOff: string[];
  /** Detectors that this path is exempt from. */
  allowed: DefectCode[];
  instructions: string[];
}

/** A team's word on how to review. It comes from the base commit, so that a change cannot rewrite its own review. */
export interface Policy {
  scopeOf(path: string): Scope;
  guidance: Guide[];
}

/** `REVIEW.md` or its like, already bounded. */
export interface Guide {
  path: string;
  text: string;
  /** Left out when it speaks of every file. */
  covers?: ((path: string) => boolean) | undefined;
}

/** Files whose purpose is to instruct reviewers and coding agents, ours or others'. */
const GUIDANCE =
  /(?:^|\/)(?:(?:REVIEW|AGENTS|CLAUDE|BUGBOT|GEMINI|copilot-instructions|[^/]+\.instructions)\.md|\.(?:cursor|windsurf|cline)rules|\.cursor\/rules\/[^/]+)$|^\.lazycoder\.ya?ml$/;

export function isGuidance(path: string): boolean {
  return GUIDANCE.test(path);
}

const MODES_BY_RIGOUR: readonly Mode[] = ['separate', 'self', 'off'];

/** A moved file gets the stricter of its two scopes, so that moving it cannot weaken its review. */
export function scopeOfFile(policy: Policy, { path, oldPath }: FileChange): Scope {
  const here = policy.scopeOf(path);
  if (oldPath === null) return here;
  const before = policy.scopeOf(oldPath);
  return {
    ignored: before.ignored && here.ignored,
    included: before.included || here.included,
    mode: MODES_BY_RIGOUR.find((mode) => mode === here.mode || mode === before.mode) ?? here.mode,
    failOn: strictestGate([here.failOn, before.failOn]) ?? undefined,
    rulesOff: here.rulesOff.filter((id) => before.rulesOff.includes(id)),
    allowed: here.allowed.filter((code) => before.allowed.includes(code)),
    instructions: [...new Set([...here.instructions, ...before.instructions])],
  };
}

/** The folder that holds a path, with its final slash. Empty for the root. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}
