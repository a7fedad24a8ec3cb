import { DETECTOR_UNIT } from '../../domain/finding.js';
import { severityOf } from '../../domain/rubric.js';
import { backedBy, proposedEdits, sameLine, withProof } from '../candidate.js';
import { decide, isSameDefect, isUpheld, type Terms } from '../decide.js';
import type { Identified } from '../decisions.js';
import { maskProse } from '../mask.js';
import type { Reviewed } from '../pipeline.js';
import type { Redactor } from '../ports/detectors.js';
import type { Earlier } from '../ports/earlier.js';
import { toReview } from '../prepare/prepare.js';
import { renamedFrom, withEarlierFindings } from './findings.js';
import { memorySchema, type Memory } from './memory.js';
import { answeredPassages, reuseAnswers } from './reuse.js';
import { secretMark } from './secret-mark.js';
import { seenBefore, seenIn } from './seen.js';
import { follow, traceTo } from './trace.js';

const MOST_FIXED = 20;

/** The memory as the pipeline takes it in. */
export function readMemory(memory: Memory, headSha: string | null): Earlier {
  const reported = new Set(memory.findings.filter(({ reported }) => reported).map(({ fingerprint }) => fingerprint));
  const provedHere = new Set<string | undefined>(
    memory.findings.filter(({ proved_at }) => proved_at === headSha).map(({ fingerprint }) => fingerprint),
  );
  const seen = seenBefore(memory.seen);
  return {
    dismissals: new Map(memory.dismissals.map((dismissal) => [dismissal.fingerprint, dismissal])),
    gate: {
      accepted: forCommit(memory.accepted, headSha),
      requested_by: forCommit(memory.requested, headSha)?.who ?? null,
    },
    historyOf({ fingerprint, location }, file) {
      if (reported.has(fingerprint)) return 'open';
      return file && seen.line(file, location) ? 'late' : 'new';
    },
    async recall(scanned, present, reviewer, terms) {
      const known = (await withEarlierFindings(scanned, memory, seen, present, terms)).map((candidate) =>
        withProof(candidate, provedHere.has(candidate.fingerprint) ? candidate.earlier?.proof : null),
      );
      if (!reviewer) return { known, reused: [], unanswered: [] };
      const files = toReview(present.files);
      // They go to triage again, so that a second reading which overlooks one does not clear it.
      const unresolved = memory.unresolved.flatMap((candidate) => {
        const now = follow(candidate, files, seen);
        return now ? { ...candidate, ...now, unit: DETECTOR_UNIT, fingerprint: undefined } : [];
      });
      const waiting = unresolved.filter((one) => !known.some((other) => isSameDefect(one, other, terms)));
      return reuseAnswers(memory, files, [...known, ...waiting], seen, reviewer, terms);
    },
  };
}

/** The memory for the next run. */
export async function writeMemory(memory: Memory, run: Reviewed, redactor: Redactor): Promise<Memory> {
  const { record, files, reviewer, reviews, decided, terms } = run;
  const masked = new Map(files.map((file) => [file.masked.path, file.masked]));
  const prepared = new Map(files.map((one) => [one.file.path, one]));
  const traced = (entry: Identified) => ({
    ...entry,
    ...traceTo(entry, masked.get(entry.location.file)),
    severity: severityOf(terms.rubric, entry.rule_id),
  });

  // A duplicate elsewhere is a finding in its own right, which comes forward when the one before it ends.
  const lasting = decided.filter((entry) => {
    const { duplicateOf, location, earlier, kind } = entry;
    if (earlier) return kind !== 'fixed';
    return (
      !(duplicateOf && sameLine(duplicateOf, location)) && isUpheld(decide({ ...entry, duplicateOf: undefined }, terms))
    );
  });
  const findings = lasting.map((entry) => ({
    ...traced(entry),
    why: (entry.earlier ?? entry.triage)?.why,
    edits: proposedEdits(entry),
    // A note that was dismissed has had its triage too, and is followed as a finding is.
    backed_by: (entry.triage && !entry.earlier ? backedBy(entry, 'triage') : entry).backed_by,
    fix: null,
    fix_checked: false,
    proof: entry.proof ?? entry.earlier?.proof,
    proved_at: (entry.proof && record.head_sha) ?? undefined,
    // An edit counts until triage has read it, and for as long as a dismissal is of the line before it.
    judged_quote:
      entry.earlier?.edited && (!entry.triage || entry.kind === 'dismissed') ? entry.earlier.listed.quote : undefined,
    base_path: renamedFrom(masked.get(entry.location.file)),
    secret_mark: secretMark(entry, prepared.get(entry.location.file)),
    also_at: entry.alsoAt ?? [],
    history: 'open',
    reported: entry.duplicateOf === undefined,
  }));

  // A review with any gap must be asked again.
  const broken = new Set([...record.rule_errors, ...record.unresolved].map(({ unit }) => unit));
  const sound = reviews.filter(({ unit }) => !broken.has(unit.id));
  const salt = reviews.every(({ reused }) => reused) ? memory.salt : record.run_id.slice(-12);
  const units = (reviewer ? answeredPassages(sound, toReview(files), reviewer, salt) : []).flatMap(
    (answered, index) => {
      const { unit, lookups, warnings, summary } = sound[index] ?? {};
      if (!unit || answered.files.length === 0) return [];
      const own = decided.filter((entry) => entry.unit === unit.id && !entry.earlier && !lasting.includes(entry));
      const abstentions = record.rule_results.filter((result) => result.unit === unit.id && result.missing !== null);
      return {
        ...answered,
        id: unit.id,
        mode: unit.mode,
        abstentions,
        lookups,
        warnings,
        summary,
        candidates: own.map(traced),
      };
    },
  );

  const unresolved = decided
    .filter(
      ({ kind, placement, backed_by }) => kind === 'unresolved' && placement === 'diff' && backed_by[0] === 'model',
    )
    .map((entry) => ({ ...traced(entry), backed_by: ['model'] }));

  const duplicates = new Set(
    [...memory.findings, ...memory.fixed].filter(({ reported }) => !reported).map(({ fingerprint }) => fingerprint),
  );
  const next = {
    ...memory,
    ...(reviewer && { units, salt, unresolved }),
    head_sha: record.head_sha,
    dollars: run.calls.reduce((sum, call) => sum + (call.dollars ?? 0), memory.dollars),
    findings,
    fixed: record.fixed.slice(0, MOST_FIXED).map((one) => ({ ...one, reported: !duplicates.has(one.fingerprint) })),
    dismissals: [...memory.dismissals, ...inherited(lasting, terms)],
    accepted: forCommit(memory.accepted, record.head_sha),
    requested: forCommit(memory.requested, record.head_sha),
  };
  let seen: Memory['seen'] | undefined;
  return {
    ...(await maskProse(memorySchema.parse(next), redactor)),
    // Hashing every line is left until a caller keeps the memory.
    get seen() {
      return (seen ??= seenIn([...masked.values()], record));
    },
  };
}

/** A place that an older dismissal covered gets one of its own, since that is how it is known from now on. */
function inherited(lasting: readonly Identified[], { dismissals }: Terms): Memory['dismissals'] {
  return lasting.flatMap(({ fingerprint, duplicateOf, cause }) => {
    const original = duplicateOf && lasting.find((other) => other.cause === cause && other.location === duplicateOf);
    const dismissal = original && !dismissals.has(fingerprint) && dismissals.get(original.fingerprint);
    return dismissal ? { who: dismissal.who, why: dismissal.why, fingerprint } : [];
  });
}

function forCommit<T extends { sha: string }>(said: T | null, sha: string | null): T | null {
  return said?.sha === sha ? said : null;
}
