import { lineAt, type FileChange } from '../domain/change.js';
import type { Diagnostic } from '../domain/check.js';
import { RULE_OF_CODE } from '../domain/defect-code.js';
import { DETECTOR_UNIT } from '../domain/finding.js';
import { scopeOfFile, type Policy } from '../domain/policy.js';
import type { Rubric } from '../domain/rubric.js';
import { backedBy, restates, ruledOut, upheld, type Claim, type Ruling } from './claim.js';
import { shows, type Unit } from './plan/pack.js';
import type { Detection, Detectors, Examination } from './ports/detectors.js';
import type { Coverage } from './prepare/coverage.js';

/** No answer could hold a decision on thousands. Those past this stand on the tool's word, so none is lost. */
const MOST_DIAGNOSTICS_TRIAGED = 50;

export interface Scan {
  coverage: readonly Coverage[];
  /** The same files, masked, to quote from. */
  masked: readonly FileChange[];
  diagnostics: readonly Diagnostic[];
  rubric: Rubric;
  policy: Policy;
  /** No triage will follow, so every suspicion is a finding. */
  alone: boolean;
}

/** What the detectors and the team's tools saw in a change, and the detectors' word on what a model claims. */
export class SecondTier {
  /** Findings that no model can dismiss, and what the settings exempt. */
  readonly settled: Ruling[] = [];
  /** For triage to judge. */
  readonly suspicions: Claim[] = [];

  private constructor(
    private readonly detectors: Detectors,
    private readonly unmasked: ReadonlyMap<string, FileChange>,
  ) {}

  static async scan(detectors: Detectors, scan: Scan): Promise<SecondTier> {
    const { coverage, masked, diagnostics, rubric, policy, alone } = scan;
    const tier = new SecondTier(detectors, new Map(coverage.map(({ file }) => [file.path, file])));
    const detections = await Promise.all(
      coverage.map(({ file, status }) => (status === 'reviewed' ? detectors.scan(file) : detectors.scanSkipped(file))),
    );

    let diagnosed = 0;
    for (const [index, file] of masked.entries()) {
      const reported =
        coverage[index]?.status === 'reviewed' ? diagnostics.filter(({ path }) => path === file.path) : [];
      const sightings = [
        ...(detections[index] ?? []).map((found) => ({
          claim: fromDetection(found, file),
          conclusive: found.conclusive,
        })),
        ...reported.flatMap((diagnostic) =>
          fromDiagnostic(diagnostic, file).map((claim) => ({
            claim,
            conclusive: ++diagnosed > MOST_DIAGNOSTICS_TRIAGED,
          })),
        ),
      ];
      for (const { claim, conclusive } of sightings) {
        const { allowed, rulesOff } = scopeOfFile(policy, file);
        const isOn = rubric.some(({ id }) => id === claim.rule_id) && !rulesOff.includes(claim.rule_id);
        if (!isOn) tier.settled.push(ruledOut(claim));
        else if (claim.code && allowed.includes(claim.code))
          tier.settled.push(ruledOut(claim, `This path is exempt from ${claim.code}.`));
        else if (conclusive || alone) tier.settled.push(upheld(claim));
        else tier.suspicions.push(claim);
      }
    }
    return tier;
  }

  suspicionsIn(unit: Unit): Claim[] {
    return this.suspicions
      .filter(({ location }) => shows(unit, location))
      .map((claim) => ({ ...claim, unit: unit.id }));
  }

  /** Joins a unit's claims with the suspicions in it. What code refutes is ruled on here; the rest is for triage. */
  async screen(claims: readonly Claim[], unit: Unit): Promise<{ open: Claim[]; refuted: Ruling[] }> {
    const open: Claim[] = [];
    const refuted: Ruling[] = [];
    let own = this.suspicionsIn(unit);

    for (const claim of claims) {
      // A claim of no particular kind may be another defect, so an exemption does not swallow it.
      const settled = this.settled.find(
        (ruling) => restates(claim, ruling.claim) && (ruling.fate === 'finding' || claim.code),
      );
      if (settled) {
        settled.claim = backedBy(settled.claim, 'model');
        continue;
      }
      const twin = own.find((detected) => claim.code !== null && restates(claim, detected));
      own = own.filter((detected) => detected !== twin);
      const examination: Examination = twin ? { answer: 'confirmed' } : await this.examine(claim);
      if (examination.answer === 'refuted')
        refuted.push({ claim, fate: 'dismissed', by: 'detector', why: examination.why });
      else open.push(examination.answer === 'confirmed' ? backedBy(claim, 'detector') : claim);
    }
    return { open: [...open, ...own], refuted };
  }

  private async examine({ code, location }: Claim): Promise<Examination> {
    const file = this.unmasked.get(location.file);
    // Detectors know the code after the change, so they have no word on a removed line.
    if (code === null || !file || location.side === 'old') return { answer: 'unknown' };
    return this.detectors.examine(code, file, location.line);
  }
}

function fromDetection({ code, line, reason }: Detection, file: FileChange): Claim {
  return { ...sightedAt(file, line), rule_id: RULE_OF_CODE[code], reason, code, tool: null, backed_by: ['detector'] };
}

/** A tool's complaint counts only on a line that the change adds. */
function fromDiagnostic({ tool, ruleId, line, message }: Diagnostic, file: FileChange): Claim[] {
  if (lineAt(file, 'new', line)?.kind !== 'added') return [];
  return [{ ...sightedAt(file, line), rule_id: ruleId, reason: message, code: null, tool, backed_by: ['check'] }];
}

function sightedAt(file: FileChange, line: number) {
  return {
    unit: DETECTOR_UNIT,
    location: { file: file.path, line, end_line: null, side: 'new' },
    quote: lineAt(file, 'new', line)?.text ?? '',
    certainty: 'certain',
    lookFor: null,
  } as const;
}
