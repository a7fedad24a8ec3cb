import {
  CHECK_UNIT,
  dismissedSchema,
  explainedSchema,
  findingSchema,
  noteSchema,
  unresolvedSchema,
} from '../domain/finding.js';
import { fingerprinter } from '../domain/fingerprint.js';
import { strictestGate } from '../domain/gate.js';
import type { RecordDraft } from '../domain/record.js';
import { SEVERITIES, severityOf } from '../domain/rubric.js';
import { compareText } from '../domain/text.js';
import type { Candidate, Decided, Decision } from './candidate.js';
import { withDuplicates } from './causes.js';
import { decide, isUpheld, type Terms } from './decide.js';
import { checkFix, type FixContext } from './edits.js';
import type { Earlier } from './ports/earlier.js';
import type { PreparedFile } from './prepare/prepare.js';

/** A decided candidate that has its fingerprint. */
export type Identified = Decided & { fingerprint: string };

type Lists = Pick<RecordDraft, 'findings' | 'notes' | 'dismissed' | 'unresolved' | 'fixed'>;

/** Findings take their fingerprints first, so that a note on the same line cannot shift one. */
const KINDS: Decision['kind'][] = ['finding', 'note', 'dismissed', 'unresolved', 'fixed'];

/** The last word on every candidate, worst first. Each has its fingerprint by then, which is what a dismissal names. */
export function decideAll(
  candidates: readonly Candidate[],
  files: readonly PreparedFile[],
  terms: Terms,
): Identified[] {
  const ranked = withDuplicates(candidates, terms).map((candidate) => {
    const { kind, rule_id, unit, location } = decide(candidate, terms);
    const weight = unit === CHECK_UNIT ? SEVERITIES.length : SEVERITIES.indexOf(severityOf(terms.rubric, rule_id));
    return { candidate, kind, rule_id, weight, ...location };
  });
  // An earlier finding keeps its fingerprint, or it could inherit that of a fixed neighbour, and its dismissal too.
  // Nor does a line that was edited pass one on, since it may read as before once it is masked.
  const taken = candidates.flatMap(
    ({ earlier, fingerprint }) => ((earlier?.gone === undefined || earlier.edited) && fingerprint) || [],
  );
  const nextFingerprint = fingerprinter(
    files.map(({ masked }) => masked),
    new Set(taken),
  );
  return ranked
    .sort(
      (a, b) =>
        KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) ||
        (a.kind === 'fixed' ? 0 : a.weight - b.weight || compareText(a.file, b.file) || a.line - b.line),
    )
    .map(({ candidate, rule_id }) => {
      const { fingerprint = nextFingerprint(rule_id, candidate.location, candidate.quote) } = candidate;
      return { ...decide({ ...candidate, fingerprint }, terms), fingerprint };
    });
}

/** Files each decision where the record keeps it. The record's schema picks the fields. */
export async function listDecisions(
  decided: readonly Identified[],
  earlier: Earlier,
  context: FixContext,
): Promise<Lists> {
  const { files, terms } = context;
  const ofKind = <Kind extends Decision['kind']>(kind: Kind) =>
    decided.filter((entry): entry is Identified & { kind: Kind } => entry.kind === kind);

  const historyOf = (entry: Identified) =>
    earlier.historyOf(entry, files.find(({ file }) => file.path === entry.location.file)?.masked);

  const findings = ofKind('finding').map(async (finding) => {
    const { rule_id, unit, location, alsoAt = [] } = finding;
    const outside = [location, ...alsoAt].filter((place) => !files.some(({ file }) => file.path === place.file));
    const gate = unit !== CHECK_UNIT && strictestGate(outside.map(({ file }) => terms.scopeOf(file).failOn));
    return findingSchema.parse({
      ...finding,
      ...(await checkFix(finding.edits, location, context)),
      severity: severityOf(terms.rubric, rule_id),
      also_at: alsoAt,
      history: historyOf(finding),
      ...(gate && { fail_on: gate }),
    });
  });
  // A finding that is raised again is not fixed, and one that a maintainer dismissed is not theirs to hear of again.
  const back = decided.filter((entry) => isUpheld(entry) || (entry.kind === 'dismissed' && entry.by === 'settings'));
  const silent = new Set([...back.map(({ fingerprint }) => fingerprint), ...earlier.dismissals.keys()]);
  return {
    findings: await Promise.all(findings),
    notes: ofKind('note').map((note) => noteSchema.parse({ ...note, history: historyOf(note) })),
    dismissed: ofKind('dismissed')
      .sort((a, b) => Number(a.who === null) - Number(b.who === null))
      .map((entry) => dismissedSchema.parse(entry)),
    unresolved: ofKind('unresolved').map((entry) => unresolvedSchema.parse(entry)),
    fixed: ofKind('fixed')
      .filter(({ fingerprint }) => !silent.has(fingerprint))
      .map((entry) => explainedSchema.parse({ ...entry, ...entry.earlier?.listed, why: entry.why })),
  };
}
