import { EXIT_CODES } from './exit-codes.js';
import { CHECK_UNIT } from './finding.js';
import type { FailOn } from './options.js';
import type { RecordDraft } from './record.js';
import type { Judgement } from './verdict.js';

type Gated = Judgement & Pick<RecordDraft, 'gate' | 'units' | 'files' | 'findings' | 'rule_results'>;

/** Null is a gate that nobody chose. */
const STRICTEST_FIRST = ['request-changes', 'block', 'auto', null, 'never'] as const;

export function strictestGate(gates: readonly (FailOn | null | undefined)[]): FailOn | null {
  return STRICTEST_FIRST.find((gate) => gates.some((one) => (one ?? null) === gate)) ?? null;
}

/** The gate in force, once `auto` has been settled. `rigorous` means that the review was `separate` or asked for. */
export function gateLevel(failOn: FailOn | null | undefined, rigorous: boolean): Exclude<FailOn, 'auto'> {
  if (failOn === 'auto') return rigorous ? 'block' : 'never';
  return failOn ?? 'never';
}

export function levelOf(failOn: FailOn | null, { gate, units }: Gated): Exclude<FailOn, 'auto'> {
  return gateLevel(failOn, gate.requested_by !== null || units.some(({ mode }) => mode === 'separate'));
}

/**
 * Each reason not to approve, with the gate that it meets. A finding meets that of its own files, and whatever is of
 * the change as a whole meets those of all its files. An incomplete review is grave: what nobody read could have blocked.
 */
function objections({ gate, files, findings, rule_results, complete }: Gated) {
  const own = new Map(files.map(({ path, fail_on }) => [path, fail_on ?? gate.fail_on]));
  const read = files.filter(({ status }) => status !== 'skipped').map(({ fail_on }) => fail_on ?? gate.fail_on);
  const ofAll = read.length > 0 ? [...new Set(read)] : [gate.fail_on];
  const meeting = (gates: (FailOn | null)[], grave: boolean) => gates.map((failOn) => ({ failOn, grave }));
  const abstained = rule_results.some(
    ({ outcome, severity }) => outcome === 'insufficient_context' && severity === 'high',
  );
  return [
    ...findings.flatMap(({ unit, location, also_at, severity }) =>
      [location, ...also_at].flatMap(({ file }) =>
        meeting(unit !== CHECK_UNIT && own.has(file) ? [own.get(file) ?? null] : ofAll, severity === 'high'),
      ),
    ),
    ...findings.flatMap(({ fail_on, severity }) => meeting(fail_on ? [fail_on] : [], severity === 'high')),
    ...(complete ? [] : meeting(ofAll, true)),
    ...(abstained ? meeting(ofAll, false) : []),
  ];
}

/** The gates that the review's objections meet, strictest first, and whether each stops one of them. */
export function gatesMet(record: Gated): { failOn: FailOn | null; stops: boolean }[] {
  const all = objections(record);
  return STRICTEST_FIRST.flatMap((failOn) => {
    const met = all.filter((objection) => objection.failOn === failOn);
    const level = levelOf(failOn, record);
    const stops = level === 'request-changes' || (level === 'block' && met.some(({ grave }) => grave));
    return met.length > 0 ? { failOn, stops } : [];
  });
}

export function gateFails(record: Gated): boolean {
  return record.gate.accepted === null && gatesMet(record).some(({ stops }) => stops);
}

/** The verdict's own code, or 0 when a gate was chosen for every objection and lets it through. */
export function exitCode(record: Gated): number {
  return gatesMet(record).some(({ failOn }) => failOn === null) || gateFails(record) ? EXIT_CODES[record.verdict] : 0;
}
