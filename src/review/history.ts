import type { FileChange } from '../domain/change.js';
import { ranToItsEnd } from '../domain/check.js';
import { DETECTOR_UNIT, type Finding, type Note } from '../domain/finding.js';
import { anchorsOf } from '../domain/fingerprint.js';
import type { RecordDraft } from '../domain/record.js';
import type { Ruling } from './claim.js';
import type { Dossier } from './dossier.js';
import type { Memory } from './memory/memory.js';
import { relocator, surroundingsOf } from './relocate.js';
import { seenBefore } from './seen.js';

const MOST_FIXED = 20;

/** A run as the comparison needs it. `files` is the masked change, in the order of `entries`. */
export interface Run {
  dossier: Dossier;
  rulings: readonly Ruling[];
  files: readonly FileChange[];
  entries: RecordDraft['files'];
  checks: RecordDraft['checks'];
}

export interface History {
  dossier: Dossier & Pick<RecordDraft, 'fixed'>;
  memory: Pick<Memory, 'findings' | 'fixed'>;
}

/** Sets this run's findings against the last one's: what is new, still open, fixed, or dismissed by a maintainer. */
export function compareWithMemory(run: Run, memory: Memory): History {
  const cited = new Set([...run.dossier.findings, ...memory.findings].map(({ location }) => location.file));
  const changes = new Map(run.files.filter(({ path }) => cited.has(path)).map((file) => [file.path, file]));
  const anchors = new Map([...changes].map(([path, file]) => [path, anchorsOf(file)]));
  const known = new Set(memory.findings.map(({ fingerprint }) => fingerprint));
  const wasSeen = seenBefore(memory.seen, anchors);

  const current = run.dossier.findings.map((finding) => {
    const { file, side, line } = finding.location;
    const [change, anchored] = [changes.get(file), anchors.get(file)?.get(`${side} ${line}`)];
    const anchor = anchored?.anchor ?? '';
    const seen = wasSeen(file, anchor);
    const history: Finding['history'] = known.has(finding.fingerprint) ? 'open' : seen ? 'late' : 'new';
    return { ...finding, history, anchor, around: change && anchored ? surroundingsOf(change, anchored.line) : [] };
  });

  const present = new Set(
    [...current, ...run.dossier.dismissed.filter(({ by }) => by === 'settings')].map(({ fingerprint }) => fingerprint),
  );
  const absent = memory.findings.filter(({ fingerprint }) => !present.has(fingerprint));
  const dormant = absent.filter((finding) => !wasLookedFor(finding, run, changes.get(finding.location.file)));
  const dismissalOf = ({ fingerprint }: Finding) =>
    memory.dismissals.findLast((entry) => entry.fingerprint === fingerprint);
  const fixed = [
    ...absent
      .filter((finding) => !dormant.includes(finding) && !dismissalOf(finding))
      .map((finding) => asFixed(finding, run.rulings)),
    ...memory.fixed.filter(({ fingerprint }) => !present.has(fingerprint)),
  ];

  return {
    dossier: {
      ...run.dossier,
      findings: current.filter((finding) => !dismissalOf(finding)),
      dismissed: [
        ...current.flatMap((finding) => {
          const dismissal = dismissalOf(finding);
          return dismissal ? [{ ...finding, by: 'maintainer' as const, who: dismissal.who, why: dismissal.why }] : [];
        }),
        ...run.dossier.dismissed,
      ],
      fixed,
    },
    memory: { findings: [...current, ...dormant], fixed: fixed.slice(0, MOST_FIXED) },
  };
}

/** A finding that this run could not have seen is not fixed: it waits in the memory. */
function wasLookedFor(finding: Memory['findings'][number], run: Run, file: FileChange | undefined): boolean {
  const { location, unit, tool, fingerprint } = finding;
  if (tool !== null && !run.checks.every(ranToItsEnd)) return false;
  const status = run.entries.find(({ path }) => path === location.file)?.status;
  if (status === 'unreviewed' || (status === 'skipped' && unit !== DETECTOR_UNIT)) return false;
  if (tool !== null || !finding.backed_by.includes('triage')) return true;
  const stillThere = file && relocator(file)(finding);
  return !stillThere || curedBy(fingerprint, run.rulings) !== undefined;
}

function curedBy(fingerprint: string, rulings: readonly Ruling[]): string | undefined {
  return rulings
    .filter((ruling) => ruling.fate === 'fixed')
    .find(({ claim }) => claim.earlier?.fingerprint === fingerprint)?.why;
}

function asFixed(finding: Finding, rulings: readonly Ruling[]): Note {
  const { rule_id, unit, reason, fingerprint, location, quote, code, tool, backed_by } = finding;
  const why =
    curedBy(fingerprint, rulings) ?? (tool === null ? 'The cited code has changed.' : `${tool} no longer reports it.`);
  return { rule_id, unit, reason, fingerprint, location, quote, code, tool, backed_by, why };
}
