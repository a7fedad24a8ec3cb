import { lineAt, type FileChange } from '../domain/change.js';
import { RULE_OF_CODE } from '../domain/defect-code.js';
import { DETECTOR_UNIT } from '../domain/record.js';
import type { Rubric } from '../domain/rubric.js';
import { backedBy, sameLine, type Claim, type FindingRuling, type Ruling } from './claim.js';
import type { Coverage } from './coverage.js';
import type { Detection, Detectors } from './detectors.js';
import type { Unit } from './plan.js';

/** What the detectors found in a change, and their word on what a model claims. */
export class SecondTier {
  private constructor(
    private readonly detectors: Detectors,
    private readonly unmasked: ReadonlyMap<string, FileChange>,
    /** Findings that need no triage, and that no model can dismiss. */
    readonly established: FindingRuling[],
    private readonly tentative: Claim[],
    /** Detections whose rule the rubric lacks. */
    readonly homeless: Detection[],
  ) {}

  /** `masked` supplies the quotes. When `alone`, no triage will follow, so every detection is a finding. */
  static async scan(
    detectors: Detectors,
    coverage: readonly Coverage[],
    masked: readonly FileChange[],
    { rubric, alone }: { rubric: Rubric; alone: boolean },
  ): Promise<SecondTier> {
    const scans = await Promise.all(
      coverage.map(({ file, status }) => (status === 'reviewed' ? detectors.scan(file) : detectors.scanSkipped(file))),
    );
    const hasRule = ({ code }: Detection) => rubric.some(({ id }) => id === RULE_OF_CODE[code]);
    const quotable = new Map(masked.map((file) => [file.path, file]));
    const claims = (conclusive: boolean) =>
      scans
        .flat()
        .filter((detection) => hasRule(detection) && (alone || detection.conclusive) === conclusive)
        .map((detection) => claimOf(detection, quotable.get(detection.path)));

    return new SecondTier(
      detectors,
      new Map(coverage.map(({ file }) => [file.path, file])),
      claims(true).map((claim) => ({ claim, fate: 'finding', fix: null, also_at: [] })),
      claims(false),
      scans.flat().filter((detection) => !hasRule(detection)),
    );
  }

  /** Joins a unit's claims with the detectors' own. What code refutes is ruled on here; the rest is for triage. */
  async screen(claims: readonly Claim[], unit: Unit): Promise<{ open: Claim[]; refuted: Ruling[] }> {
    const open: Claim[] = [];
    const refuted: Ruling[] = [];
    let own = this.tentative.filter(({ location }) =>
      unit.files.some((file) => file.path === location.file && lineAt(file, location.side, location.line)),
    );

    for (const claim of claims) {
      const established = this.established.find((finding) => restates(claim, finding.claim));
      if (established) {
        established.claim = backedBy(established.claim, 'model');
        continue;
      }
      const twin = own.find((detected) => restates(claim, detected) && claim.code !== null);
      own = own.filter((detected) => detected !== twin);
      const examination = twin ? ({ answer: 'confirmed' } as const) : await this.examine(claim);
      if (examination.answer === 'refuted')
        refuted.push({ claim, fate: 'dismissed', by: 'detector', why: examination.why });
      else open.push(examination.answer === 'confirmed' ? backedBy(claim, 'detector') : claim);
    }
    return { open: [...open, ...own.map((claim) => ({ ...claim, unit: unit.id }))], refuted };
  }

  private async examine({ code, location }: Claim) {
    const file = this.unmasked.get(location.file);
    // Detectors know the code after the change, so they have no word on a removed line.
    if (code === null || !file || location.side === 'old') return { answer: 'unknown' } as const;
    return this.detectors.examine(code, file, location.line);
  }
}

function restates(claim: Claim, detected: Claim): boolean {
  const sameKind = claim.code === null ? claim.rule_id === detected.rule_id : claim.code === detected.code;
  return sameKind && sameLine(claim.location, detected.location);
}

function claimOf({ code, path, line, reason }: Detection, file: FileChange | undefined): Claim {
  return {
    rule_id: RULE_OF_CODE[code],
    unit: DETECTOR_UNIT,
    reason,
    location: { file: path, line, end_line: null, side: 'new' },
    quote: (file && lineAt(file, 'new', line)?.text) ?? '',
    code,
    backed_by: ['detector'],
    certainty: 'likely',
    lookFor: null,
  };
}
