import { lineAt, type FileChange } from '../../domain/change.js';
import { ranToItsEnd } from '../../domain/check.js';
import { DEFECT_CODES, type DefectCode } from '../../domain/defect-code.js';
import {
  CHECK_UNIT,
  DETECTOR_UNIT,
  listedSchema,
  type Edit,
  type Listed,
  type Location,
} from '../../domain/finding.js';
import { editsOf } from '../../domain/fix.js';
import type { Candidate } from '../candidate.js';
import { isSameDefect, type Terms } from '../decide.js';
import type { Present } from '../ports/earlier.js';
import type { PreparedFile } from '../prepare/prepare.js';
import type { Memory } from './memory.js';
import { secretMark } from './secret-mark.js';
import type { Seen } from './seen.js';
import { follow, followOutside, type Followed } from './trace.js';

type Remembered = Memory['findings'][number];

/**
 * Joins the earlier findings to what the scan raised, each at the line where it is now. A finding ends only when its code
 * is gone, or when the detector or tool that alone stood behind it has looked again and is silent.
 */
export async function withEarlierFindings(
  scanned: readonly Candidate[],
  memory: Memory,
  seen: Seen,
  present: Present,
  terms: Terms,
): Promise<Candidate[]> {
  const unclaimed = new Set(scanned);
  const earlier: Candidate[] = [];
  for (const stored of memory.findings) {
    const finding = await inItsFile(stored, present);
    const { tool, fingerprint } = finding;
    const now = await locate(finding, seen, present);
    const candidate = asCandidate(finding, now, seen, present.files);
    const twin = now && [...unclaimed].find((other) => isSameDefect(other, candidate, terms));
    if (twin) unclaimed.delete(twin);

    const triaged = finding.backed_by.includes('triage');
    const gone = tool === null ? 'The cited code has changed.' : `${tool} no longer reports it.`;
    if (twin && (twin.conclusive === true || !triaged)) earlier.push({ ...twin, fingerprint });
    else if (twin || (now && triaged && tool === null) || !(await couldTell({ ...finding, ...now }, present)))
      earlier.push(candidate);
    else earlier.push(ended(stored, gone, candidate.earlier?.edited));
  }
  return [...unclaimed, ...earlier, ...memory.fixed.map((note) => ended(note, note.why))];
}

export function renamedFrom(file: FileChange | undefined): string | undefined {
  return (file?.status !== 'copied' && file?.oldPath) || undefined;
}

/** The finding under the path that its file has now, whether a push renames that, renames it again or takes that back. */
async function inItsFile(finding: Remembered, { files, view }: Present): Promise<Remembered> {
  const { unit, location, base_path, edits } = finding;
  const exists = async (path: string) =>
    files.some(({ file }) => file.path === path) || Boolean((await view?.linesOf(path))?.length);
  if (unit === CHECK_UNIT || (await exists(location.file))) return finding;
  const renamed = files.find(({ file }) => renamedFrom(file) === (base_path ?? location.file))?.file.path;
  const file = renamed ?? (base_path && (await exists(base_path)) ? base_path : location.file);
  return {
    ...finding,
    location: { ...location, file },
    edits: edits.map((edit) => (edit.file === location.file ? { ...edit, file } : edit)),
  };
}

async function locate(finding: Remembered, seen: Seen, { files, view }: Present): Promise<Followed | null> {
  if (finding.unit === CHECK_UNIT) return null;
  const inChange = follow(
    finding,
    files.map(({ masked }) => masked),
    seen,
  );
  if (inChange && !inChange.edited) return inChange;
  const asWritten = followAsWritten(finding, files, seen);
  if (asWritten) return asWritten;
  // With nothing left of the change, nothing causes a defect in the code round it.
  const lines = files.length > 0 ? await view?.linesOf(finding.location.file) : null;
  return (lines && followOutside(finding, lines)) ?? inChange;
}

/** An earlier release may have stored a line as the file has it, where this one masks it or shows it as a cell's source. */
function followAsWritten(finding: Remembered, files: readonly PreparedFile[], seen: Seen): Followed | null {
  const home = files.find(({ file }) => file.path === finding.location.file);
  const found = home && follow(finding, [home.uncut ?? home.file], seen);
  const shown = found && !found.edited && lineAt(home.masked, found.location.side, found.location.line);
  return shown ? { ...found, quote: shown.text } : null;
}

/** Whether this run saw enough to say that a finding is no more. */
async function couldTell({ unit, tool, location, placement }: Remembered, { files, view, checks }: Present) {
  const { status, file } = files.find(({ file }) => file.path === location.file) ?? {};
  if (placement === 'file' && files.length > 0 && !(await view?.linesOf(location.file))) return false;
  // A tool's complaint counts only in a changed file, so it leaves with its file whether or not the tool has run.
  const isChanged = file !== undefined || unit === CHECK_UNIT;
  if (tool !== null && isChanged && (status === 'skipped' || !checks.every(ranToItsEnd))) return false;
  return status !== 'unreviewed' && (status !== 'skipped' || file?.content === 'text');
}

function asCandidate(finding: Remembered, now: Followed | null, seen: Seen, files: readonly PreparedFile[]): Candidate {
  const { unit, location, quote, cause, statesCause, reported, also_at, judged_quote, secret_mark } = finding;
  const listed = unproved(finding);
  const home = files.find(({ file }) => file.path === now?.location.file);
  const swapped = secret_mark !== undefined && secret_mark !== secretMark({ ...finding, ...now }, home);
  // A fix was written for the cited lines as they were.
  const intact = now?.quote === quote && (now.location.end_line === null) === (location.end_line === null);
  // State from before causes were kept has only these places to show what a dismissal covered.
  const alsoAt = also_at.filter((place) => files.some(({ masked }) => masked.path === place.file && seen.file(masked)));
  return {
    ...listed,
    ...(now && { location: now.location, quote: now.quote, placement: now.placement }),
    unit: unit === CHECK_UNIT ? unit : DETECTOR_UNIT,
    code: defectCode(finding.code),
    cause,
    statesCause,
    earlier: {
      listed: { ...listed, quote: judged_quote ?? quote },
      reported,
      why: finding.why,
      edits: intact ? editsOf(finding).map((edit) => moved(edit, location, now.location)) : [],
      proof: finding.proof,
      edited: judged_quote !== undefined || (now !== null && (now.edited || swapped)),
      alsoAt: cause === undefined ? alsoAt : [],
    },
  };
}

/** An edit in the finding's own file goes where the finding went. */
function moved(edit: Edit, from: Location, to: Location): Edit {
  const [line, end_line] = [edit.line + to.line - from.line, edit.end_line + to.line - from.line];
  return edit.file === from.file && line > 0 ? { ...edit, file: to.file, line, end_line } : edit;
}

/** A test backs a finding only on a commit where it has run. */
function unproved(finding: Listed): Listed {
  return { ...listedSchema.parse(finding), backed_by: finding.backed_by.filter((backing) => backing !== 'test') };
}

function ended(
  finding: Listed & Partial<Pick<Remembered, 'reported' | 'proof'>>,
  gone: string,
  edited = false,
): Candidate {
  const { reported = true, proof } = finding;
  const listed = unproved(finding);
  const earlier = { listed, reported, proof, why: '', edits: [], edited, alsoAt: [], gone };
  return { ...listed, code: defectCode(finding.code), earlier };
}

function defectCode(code: string | null): DefectCode | null {
  return DEFECT_CODES.find((known) => known === code) ?? null;
}
