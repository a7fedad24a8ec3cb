import { backedBy, type Candidate } from '../candidate.js';
import { isOpen, isSameDefect, type Terms } from '../decide.js';
import type { Detectors } from '../ports/detectors.js';
import type { PreparedFile } from '../prepare/prepare.js';
import type { UnitReview } from '../unit.js';

/**
 * Joins what the model raised in a unit with what was known on its lines. Where both plainly name one defect it is one
 * candidate; whether any others are the same is for triage to say. A detector has its word on those of a kind it knows.
 */
export async function screen(
  { unit, candidates: raised }: UnitReview,
  known: readonly Candidate[],
  files: readonly PreparedFile[],
  detectors: Detectors,
  terms: Terms,
): Promise<Candidate[]> {
  let others = known.map((other) => (other.earlier || isOpen(other, terms) ? { ...other, unit: unit.id } : other));
  const screened: Candidate[] = [];

  for (const candidate of raised) {
    const twin = others.find((other) => isSameDefect(candidate, other, terms));
    if (candidate.placement === 'none' || !isOpen(candidate, terms)) screened.push(candidate);
    else if (twin && !isOpen(twin, terms))
      others = others.map((other) => (other === twin ? backedBy(twin, 'model') : other));
    else {
      others = others.filter((other) => other !== twin);
      // A twin that an earlier run left unresolved is only the model's word again.
      if (!twin || twin.backed_by[0] === 'model') screened.push(await examined(candidate, files, detectors));
      else screened.push({ ...backedBy(candidate, 'detector'), fingerprint: twin.fingerprint });
    }
  }
  return [...screened, ...others];
}

/** Detectors read the code after the change, unmasked, so they have no word on a removed line. */
async function examined(candidate: Candidate, files: readonly PreparedFile[], detectors: Detectors) {
  const { code, location, placement } = candidate;
  const file = files.find(({ file }) => file.path === location.file)?.file;
  if (code === null || !file || location.side === 'old' || placement !== 'diff') return candidate;
  const examination = await detectors.examine(code, file, location.line);
  if (examination.answer === 'refuted') return { ...candidate, refuted: examination.why };
  return examination.answer === 'confirmed' ? backedBy(candidate, 'detector') : candidate;
}
