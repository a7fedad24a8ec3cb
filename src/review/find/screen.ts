import { backedBy, restates, type Candidate } from '../candidate.js';
import { decide, isOpen, isUpheld, type Terms } from '../decide.js';
import type { Detectors } from '../ports/detectors.js';
import type { PreparedFile } from '../prepare/prepare.js';
import { concerns, type UnitReview } from '../unit.js';

/**
 * Joins what the model raised in a unit with what was known on its lines. Where both name one defect it is one
 * candidate, backed by both. A detector has its word on each of the others that is of a kind it knows.
 */
export async function screen(
  { unit, candidates: raised }: UnitReview,
  known: readonly Candidate[],
  files: readonly PreparedFile[],
  detectors: Detectors,
  terms: Terms,
): Promise<Candidate[]> {
  const here = known
    .filter((candidate) => concerns(unit, candidate))
    .map((candidate) => (candidate.earlier || isOpen(candidate, terms) ? { ...candidate, unit: unit.id } : candidate));
  const earlier = here.filter((candidate) => candidate.earlier);
  let scanned = here.filter((candidate) => !candidate.earlier);
  const screened: Candidate[] = [];

  for (const candidate of raised) {
    // A candidate of no particular kind may be another defect, so only a finding takes it in.
    const twin = scanned.find(
      (other) => restates(candidate, other) && (candidate.code !== null || isUpheld(decide(other, terms))),
    );
    if (!isOpen(candidate, terms)) screened.push(candidate);
    else if (!twin) screened.push(await examined(candidate, files, detectors));
    else if (!isOpen(twin, terms)) scanned = scanned.map((other) => (other === twin ? backedBy(twin, 'model') : other));
    else {
      scanned = scanned.filter((other) => other !== twin);
      screened.push(backedBy(candidate, 'detector'));
    }
  }

  const repeats = (candidate: Candidate) => isOpen(candidate, terms) && earlier.some((old) => restates(candidate, old));
  return [...[...screened, ...scanned].filter((candidate) => !repeats(candidate)), ...earlier];
}

/** Detectors read the code after the change, unmasked, so they have no word on a removed line. */
async function examined(candidate: Candidate, files: readonly PreparedFile[], detectors: Detectors) {
  const { code, location } = candidate;
  const file = files.find(({ file }) => file.path === location.file)?.file;
  if (code === null || !file || location.side === 'old') return candidate;
  const examination = await detectors.examine(code, file, location.line);
  if (examination.answer === 'refuted') return { ...candidate, refuted: examination.why };
  return examination.answer === 'confirmed' ? backedBy(candidate, 'detector') : candidate;
}
