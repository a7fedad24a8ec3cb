import type { FileChange } from '../../domain/change.js';
import { scopeOfFile, type Policy } from '../../domain/policy.js';
import type { RememberedUnit } from '../memory/memory.js';
import { planUnits, type Unit } from './pack.js';

export interface Planning {
  unitTokens: number;
  policy: Policy;
  /** Units of the last review, and whether a unit is still exactly what one of them was asked. */
  earlier: readonly RememberedUnit[];
  isUnchanged(unit: Unit): boolean;
  /** Paths in which a detector or a tool has seen something. */
  suspects: ReadonlySet<string>;
}

const SENSITIVE = /auth|login|session|secur|crypt|passw|token|permission|admin|pay|billing|migrat|sql|workflows\//i;
const SUPPORTING = /(^|\/)(docs?|examples?|fixtures|tests?|specs?|__tests__)\/|[._-](test|spec)\.|\.(md|rst|txt)$/i;

/** The units of a review, riskiest first, since a cap on spending admits them in this order. */
export function schedule(files: readonly FileChange[], planning: Planning): Unit[] {
  const units = byScope(files, planning.policy).flatMap((group) => planStably(group, planning));
  const ranked = units.map((unit) => ({ unit, risk: Math.max(...unit.files.map((file) => riskOf(file, planning))) }));
  return ranked.sort((a, b) => b.risk - a.risk).map(({ unit }) => unit);
}

/** A unit has one mode and one set of rules, so files that differ in either cannot share one. */
function byScope(files: readonly FileChange[], policy: Policy): FileChange[][] {
  const groups = new Map<string, FileChange[]>();
  for (const file of files) {
    const { mode, rulesOff } = scopeOfFile(policy, file);
    const key = [mode, ...rulesOff].join(' ');
    const group = groups.get(key) ?? [];
    group.push(file);
    groups.set(key, group);
  }
  return [...groups.values()];
}

/** Files of an unchanged unit stay together, so that a file joining the change does not make it a new question. */
function planStably(files: readonly FileChange[], planning: Planning): Unit[] {
  const unplanned = new Map(files.map((file) => [file.path, file]));
  const kept = planning.earlier.flatMap(({ files: paths }) => {
    const units = planUnits(
      paths.flatMap((path) => unplanned.get(path) ?? []),
      planning.unitTokens,
    );
    if (!units.some((unit) => planning.isUnchanged(unit))) return [];
    for (const path of paths) unplanned.delete(path);
    return units;
  });
  return [...kept, ...planUnits([...unplanned.values()], planning.unitTokens)];
}

function riskOf(file: FileChange, { suspects, policy }: Planning): number {
  if (suspects.has(file.path)) return 4;
  if (scopeOfFile(policy, file).mode === 'separate') return 3;
  if (SUPPORTING.test(file.path)) return 0;
  return SENSITIVE.test(file.path) ? 2 : 1;
}
