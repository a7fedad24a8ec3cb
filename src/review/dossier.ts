import type { FileChange } from '../domain/change.js';
import { MASK } from '../domain/defect-code.js';
import { fingerprinter } from '../domain/fingerprint.js';
import type { Listed } from '../domain/finding.js';
import type { RecordDraft } from '../domain/record.js';
import { SEVERITIES, type Rubric } from '../domain/rubric.js';
import { compareText } from '../domain/text.js';
import type { Claim, Ruling } from './claim.js';

export type Dossier = Pick<RecordDraft, 'findings' | 'notes' | 'dismissed' | 'unresolved'>;

const LONGEST_FIX = 4000;

/** Files each ruling where the record keeps it, in a fixed order. `files` is the masked change. */
export function compileDossier(rulings: readonly Ruling[], files: readonly FileChange[], rubric: Rubric): Dossier {
  // An earlier finding keeps its fingerprint, or it could inherit that of a fixed neighbour, and its dismissal too.
  const taken = rulings.flatMap(({ fate, claim }) => (fate === 'finding' && claim.earlier?.fingerprint) || []);
  const fingerprint = fingerprinter(files, new Set(taken));
  const severities = new Map(rubric.map((rule) => [rule.id, rule.severity_if_unjustified]));
  const severityOf = ({ rule_id }: Claim) => severities.get(rule_id) ?? 'low';
  const sorted = rulings.toSorted(
    ({ claim: a }, { claim: b }) =>
      SEVERITIES.indexOf(severityOf(a)) - SEVERITIES.indexOf(severityOf(b)) ||
      compareText(a.location.file, b.location.file) ||
      a.location.line - b.location.line,
  );
  const candidate = ({ rule_id, unit, reason, location, quote, code, tool, backed_by, earlier }: Claim): Listed => ({
    rule_id,
    unit,
    reason,
    fingerprint: earlier?.fingerprint ?? fingerprint(rule_id, location),
    location,
    quote,
    code,
    tool,
    backed_by,
  });

  // Findings take their fingerprints first, so that a note on the same line cannot shift one.
  return {
    findings: sorted
      .filter((ruling) => ruling.fate === 'finding')
      .map(({ claim, fix, also_at }) => ({
        ...candidate(claim),
        severity: severityOf(claim),
        fix: usable(fix, claim),
        fix_checked: false,
        also_at,
        history: 'new',
      })),
    notes: sorted.filter((ruling) => ruling.fate === 'note').map(({ claim, why }) => ({ ...candidate(claim), why })),
    dismissed: sorted
      .filter((ruling) => ruling.fate === 'dismissed')
      .map(({ claim, why, by }) => ({ ...candidate(claim), why, by, who: null })),
    unresolved: sorted.filter((ruling) => ruling.fate === 'unresolved').map(({ claim }) => candidate(claim)),
  };
}

/** A removed line cannot be replaced, and a fix that holds a mask would write the mask into the code. */
function usable(fix: string | null, { location }: Claim): string | null {
  return fix === null || location.side === 'old' || fix.length > LONGEST_FIX || fix.includes(MASK) ? null : fix;
}
