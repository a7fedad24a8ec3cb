import type { FileChange } from '../domain/change.js';
import type { DefectCode } from '../domain/defect-code.js';
import { editsByFile } from '../domain/fix.js';
import { isGuidance } from '../domain/policy.js';
import type { Detection, Detectors, Examination } from '../review/ports/detectors.js';
import type { Source } from '../review/ports/source.js';
import { scanLockfile } from './lockfile.js';
import { examineSecret, scanSecrets } from './secrets/scan.js';
import { examineSyntax, scanSyntax, syntaxOfCode } from './syntax/scan.js';
import { findBidiControls } from './text/bidi.js';
import { findConflictMarkers } from './text/conflict-markers.js';
import { findSteering } from './text/steering.js';
import { scanWorkflow, WORKFLOW_PATH } from './workflow.js';

/** `head` supplies whole files. Without it, each hunk is judged alone. */
export function createDetectors(head: Source | null): Detectors {
  return {
    async scan(file) {
      const detections = [
        ...(await scanSecrets(file, 'all')),
        ...scanText(file),
        ...(await scanSyntax(file, head)),
        ...(await scanWorkflow(file, head)),
        ...(await scanLockfile(file, head)),
      ];
      return detections.sort((a, b) => a.line - b.line);
    },
    readsCode: (path) => syntaxOfCode(path) !== undefined || WORKFLOW_PATH.test(path),
    scanSkipped: async (file) => [...(await scanSecrets(file, 'known-formats')), ...(await scanLockfile(file, head))],
    examine: (code, file, line) => examine(code, file, line, head),
    async isSoundFix(edits) {
      const { isSoundFix } = await import('./fix-check.js');
      for (const [path, own] of editsByFile(edits)) {
        const file = await head?.read(path);
        if (file?.kind !== 'text' || !(await isSoundFix(file.text, path, own))) return false;
      }
      return true;
    },
  };
}

async function examine(code: DefectCode, file: FileChange, line: number, head: Source | null): Promise<Examination> {
  const confirmIfAmong = (detections: Detection[]): Examination => ({
    answer: detections.some((found) => found.code === code && found.line === line) ? 'confirmed' : 'unknown',
  });
  switch (code) {
    case 'security:hardcoded-secret':
      return examineSecret(file, line);
    case 'security:reviewer-steering':
      return isGuidance(file.path) && findSteering(file).length === 0
        ? { answer: 'refuted', why: 'This is a guidance file, whose purpose is to instruct reviewers.' }
        : confirmIfAmong(scanText(file));
    case 'security:bidi-control':
    case 'correctness:conflict-marker':
      return confirmIfAmong(scanText(file));
    case 'security:workflow-injection':
      return confirmIfAmong(await scanWorkflow(file, head));
    case 'security:lockfile-source':
      return confirmIfAmong(await scanLockfile(file, head));
    default:
      return examineSyntax(code, file, line, head);
  }
}

/** The faults that any text file can have, whatever its language. */
export function scanText(file: FileChange): Detection[] {
  return [findSteering, findBidiControls, findConflictMarkers]
    .flatMap((find) => find(file))
    .sort((a, b) => a.line - b.line);
}
