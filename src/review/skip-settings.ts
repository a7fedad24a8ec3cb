import { scopeOfFile, type Policy, type Scope } from '../domain/policy.js';
import type { Rubric } from '../domain/rubric.js';
import type { Coverage } from './coverage.js';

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
