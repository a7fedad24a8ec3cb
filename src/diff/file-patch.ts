import type { FileChange } from '../domain/change.js';

/** What a diff says about one side of a file. Null where it does not say. */
export interface Version {
  mode: string | null;
  /** Git's id of the content, perhaps abbreviated. */
  id: string | null;
}

export const UNKNOWN_VERSION: Version = { mode: null, id: null };

/** One file's section of a diff. A series can hold several for the same file. */
export interface FilePatch extends Omit<FileChange, 'modeChange'> {
  before: Version;
  after: Version;
}

/** Patches that apply at the same moment. */
export interface Commit {
  patches: FilePatch[];
  /** In milliseconds, where a log shows it. */
  date: number | null;
}

export function filePatch(path: string, known: Partial<FilePatch>): FilePatch {
  return {
    path,
    oldPath: null,
    status: 'modified',
    content: 'text',
    hunks: [],
    before: UNKNOWN_VERSION,
    after: UNKNOWN_VERSION,
    ...known,
  };
}
