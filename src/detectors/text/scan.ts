import type { FileChange } from '../../domain/change.js';
import type { Detection } from '../../review/ports/detectors.js';
import { findBidiControls } from './bidi.js';
import { findConflictMarkers } from './conflict-markers.js';
import { findSteering } from './steering.js';

/** The faults that any text file can have, whatever its language. */
export function scanText(file: FileChange): Detection[] {
  return [findSteering, findBidiControls, findConflictMarkers]
    .flatMap((find) => find(file))
    .sort((a, b) => a.line - b.line);
}
