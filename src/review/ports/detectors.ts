import type { Edit } from '../../domain/finding.js';
import type { FileChange } from '../../domain/change.js';
import type { DefectCode } from '../../domain/defect-code.js';

export interface Detection {
  code: DefectCode;
  path: string;
  /** Always an added line, so on the new side. */
  line: number;
  /** Names the trigger and the remedy. Holds no secret. */
  reason: string;
  /** A token in a known format, or unmistakable steering: no model may dismiss it. */
  conclusive: boolean;
}

/** `refuted` needs proof, and `why` states it. A pattern's blind spot is `unknown`. */
export type Examination = { answer: 'confirmed' } | { answer: 'refuted'; why: string } | { answer: 'unknown' };

/** What needs no model. It sees the change as it is, before any masking. */
export interface Detectors {
  scan(file: FileChange): Promise<Detection[]>;
  /** Whether any detector understands the language of such a file. */
  readsCode(path: string): boolean;
  /** For files that policy skips: only tokens in a known format and a lockfile's sources are sought. */
  scanSkipped(file: FileChange): Promise<Detection[]>;
  /** Judges whether this line of the new side has a fault of this kind. */
  examine(code: DefectCode, file: FileChange, line: number): Promise<Examination>;
  /** Whether these edits, applied to the head's files, leave each parsing no worse. */
  isSoundFix(edits: readonly Edit[]): Promise<boolean>;
}

/** Replaces secret values with `MASK`. Lines are never added, joined or dropped. */
export interface Redactor {
  /** `path` says which syntax the text has; prose has none. */
  text(text: string, path?: string): Promise<string>;
  /** Added, removed and context lines, and hunk headings. */
  file(file: FileChange): Promise<FileChange>;
}
