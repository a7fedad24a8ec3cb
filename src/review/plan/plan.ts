import type { FileChange } from '../../domain/change.js';
import { scopeOfFile, type Policy } from '../../domain/policy.js';
import type { Candidate } from '../candidate.js';
import type { Unit } from '../unit.js';
import { packFiles } from './pack.js';

const SENSITIVE = /auth|login|session|secur|crypt|passw|token|permission|admin|pay|billing|migrat|sql|workflows\//i;
const SUPPORTING = /(^|\/)(docs?|examples?|fixtures|tests?|specs?|__tests__)\/|[._-](test|spec)\.|\.(md|rst|txt)$/i;

/** The units of a review, riskiest first, since a cap on spending admits them in this order. */
export function plan(
  files: readonly FileChange[],
  scanned: readonly Candidate[],
  policy: Policy,
  unitTokens: number,
): Unit[] {
  const flagged = new Set(scanned.map(({ location }) => location.file));
  const riskOf = ({ path }: FileChange, { mode }: Unit) => {
    if (flagged.has(path)) return 4;
    if (mode === 'separate') return 3;
    if (SUPPORTING.test(path)) return 0;
    return SENSITIVE.test(path) ? 2 : 1;
  };
  return byScope(files, policy)
    .flatMap((group) => packFiles(group.files, unitTokens).map((packed) => ({ ...group, ...packed })))
    .map((unit) => ({ unit, risk: Math.max(...unit.files.map((file) => riskOf(file, unit))) }))
    .sort((a, b) => b.risk - a.risk)
    .map(({ unit }) => unit);
}

/** A unit has one mode and one set of rules, so files that differ in either cannot share one. */
function byScope(files: readonly FileChange[], policy: Policy): Omit<Unit, 'id'>[] {
  const groups = new Map<string, Omit<Unit, 'id'>>();
  for (const file of files) {
    const { mode, rulesOff } = scopeOfFile(policy, file);
    const key = [mode, ...rulesOff].join(' ');
    const group = groups.get(key) ?? { files: [], mode: mode === 'separate' ? mode : 'self', rulesOff };
    group.files.push(file);
    groups.set(key, group);
  }
  return [...groups.values()];
}
