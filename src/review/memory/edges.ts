import { severityOf } from '../../domain/rubric.js';
import { sameLine, type Candidate } from '../candidate.js';
import { decide, isOpen } from '../decide.js';
import { maskProse } from '../mask.js';
import type { Reviewed } from '../pipeline.js';
import type { Redactor } from '../ports/detectors.js';
import type { Earlier } from '../ports/earlier.js';
import { toReview } from '../prepare/prepare.js';
import { concerns } from '../unit.js';
import { rememberUnit, reusableUnits } from './answers.js';
import { earlierFindings, traceTo } from './findings.js';
import { memorySchema, type Memory } from './memory.js';
import { seenBefore, seenIn } from './seen.js';

const MOST_FIXED = 20;

/** The memory as the pipeline takes it in. */
export function readMemory(memory: Memory, headSha: string | null): Earlier {
  const reported = new Set(memory.findings.map(({ fingerprint }) => fingerprint));
  const wasSeen = seenBefore(memory.seen);
  return {
    dismissals: new Map(memory.dismissals.map((dismissal) => [dismissal.fingerprint, dismissal])),
    gate: {
      accepted: forCommit(memory.accepted, headSha),
      requested_by: forCommit(memory.requested, headSha)?.who ?? null,
    },
    grouping: memory.merge,
    historyOf({ fingerprint, location }, file) {
      if (reported.has(fingerprint)) return 'open';
      return file && wasSeen(file, location) ? 'late' : 'new';
    },
    async recall(files, scanned, checks, reviewer, terms) {
      const open = scanned.filter((candidate) => isOpen(candidate, terms));
      const { reused, unanswered } = reviewer
        ? await reusableUnits(memory.units, toReview(files), open, reviewer)
        : { reused: [], unanswered: [] };
      const unitOf = (candidate: Candidate) => reused.find(({ unit }) => concerns(unit, candidate))?.unit.id;
      const known = [
        ...scanned.filter((candidate) => !open.includes(candidate) || !unitOf(candidate)),
        ...reused.flatMap(({ candidates }) => candidates),
      ];
      for (const old of earlierFindings(memory, files, checks, terms)) {
        const { fingerprint, earlier, rule_id, location } = old;
        const isSame = (other: Candidate) =>
          !other.earlier &&
          !other.conclusive &&
          other.rule_id === rule_id &&
          sameLine(other.location, location) &&
          decide(other, terms).kind === 'finding';
        const same = earlier?.gone === undefined ? known.find(isSame) : undefined;
        if (same) known[known.indexOf(same)] = { ...same, fingerprint, earlier };
        else known.push({ ...old, unit: unitOf(old) ?? old.unit });
      }
      return { known, reused, unanswered };
    },
  };
}

/** The memory for the next run. */
export async function writeMemory(memory: Memory, run: Reviewed, redactor: Redactor): Promise<Memory> {
  const { record, files, reviewer, open, reviews, merged, decided, terms } = run;
  const dismissed = record.dismissed
    .filter(({ by }) => by === 'maintainer')
    .map((entry) => ({ ...entry, severity: severityOf(terms.rubric, entry.rule_id), ...NO_REMEDY }));
  const current = [...record.findings, ...dismissed].map((finding) => ({
    ...finding,
    ...traceTo(finding.location, files.find(({ file }) => file.path === finding.location.file)?.masked),
  }));
  const lookedFor = new Set(decided.map(({ fingerprint }) => fingerprint));

  const next = {
    ...memory,
    head_sha: record.head_sha,
    dollars: [...reviews, merged]
      .flatMap(({ calls }) => calls)
      .reduce((sum, call) => sum + (call.dollars ?? 0), memory.dollars),
    ...(reviewer && {
      units: reviews.flatMap((review) => rememberUnit(review, open, reviewer, terms)),
      merge: merged.grouping,
    }),
    findings: [...current, ...memory.findings.filter(({ fingerprint }) => !lookedFor.has(fingerprint))],
    fixed: record.fixed.slice(0, MOST_FIXED),
    accepted: forCommit(memory.accepted, record.head_sha),
    requested: forCommit(memory.requested, record.head_sha),
  };
  let seen: Memory['seen'] | undefined;
  return {
    ...(await maskProse(memorySchema.parse(next), redactor)),
    // Hashing every line is left until a caller keeps the memory.
    get seen() {
      return (seen ??= seenIn(
        files.map(({ masked }) => masked),
        record,
      ));
    },
  };
}

const NO_REMEDY = { fix: null, fix_checked: false, also_at: [], history: 'open' };

function forCommit<T extends { sha: string }>(said: T | null, sha: string | null): T | null {
  return said?.sha === sha ? said : null;
}
