import { positionOf, type FileChange } from '../domain/change.js';
import { DEFECT_CODES } from '../domain/defect-code.js';
import { DETECTOR_UNIT } from '../domain/finding.js';
import { scopeOfFile, type Policy } from '../domain/policy.js';
import type { Rubric } from '../domain/rubric.js';
import { sameLine, upheld, type Claim, type Ruling } from './claim.js';
import type { Memory } from './memory/memory.js';
import { shows, type Unit } from './plan/pack.js';
import { relocator } from './relocate.js';

/**
 * The earlier findings whose code is still in `files`, at the lines where it is now. What detectors and tools
 * established alone is left out, since every run establishes that anew.
 */
export function locateFindings(memory: Memory, files: readonly FileChange[], rubric: Rubric, policy: Policy): Claim[] {
  const carried = memory.findings.filter(
    ({ backed_by, tool, rule_id }) =>
      backed_by.includes('triage') && tool === null && rubric.some(({ id }) => id === rule_id),
  );
  return files.flatMap((file) => {
    const own = carried.filter(({ location }) => location.file === file.path);
    if (own.length === 0) return [];
    const relocate = relocator(file);
    const { rulesOff } = scopeOfFile(policy, file);

    return own.flatMap(({ anchor, around, location, rule_id, reason, code, backed_by, fingerprint, fix }): Claim[] => {
      const found = relocate({ anchor, around });
      if (!found || rulesOff.includes(rule_id)) return [];
      // Only the first line is known to be unchanged, so a range and its fix cannot be vouched for.
      const earlier = { fingerprint, fix: location.end_line === null ? fix : null };
      return [
        {
          rule_id,
          unit: DETECTOR_UNIT,
          reason,
          location: { file: file.path, ...positionOf(found), end_line: null },
          quote: found.text,
          code: DEFECT_CODES.find((known) => known === code) ?? null,
          tool: null,
          backed_by,
          certainty: 'certain',
          lookFor: null,
          earlier,
        },
      ];
    });
  });
}

/** An earlier finding stands whether or not this run's model saw it again, or was asked at all. */
export function withStanding(rulings: readonly Ruling[], unit: Unit, standing: readonly Claim[]): Ruling[] {
  const all = [...rulings];
  for (const claim of standing.filter(({ location }) => shows(unit, location))) {
    if (all.some((ruling) => ruling.claim.earlier?.fingerprint === claim.earlier?.fingerprint)) continue;
    const index = all.findIndex(
      ({ fate, claim: other }) =>
        fate === 'finding' &&
        !other.earlier &&
        other.rule_id === claim.rule_id &&
        sameLine(other.location, claim.location),
    );
    const same = all[index];
    if (same) all[index] = { ...same, claim: { ...same.claim, earlier: claim.earlier } };
    else all.push(upheld({ ...claim, unit: unit.id }));
  }
  return all;
}
