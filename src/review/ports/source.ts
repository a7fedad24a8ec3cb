export type SourceFile =
  /** `legacy` text was neither UTF-8 nor UTF-16, and was read as Latin-1. */
  | { kind: 'text'; text: string; legacy?: true }
  /** Nothing is at that path, or the path leaves the tree. */
  | { kind: 'absent' }
  /** It exists but is binary, a link or too large, or could not be fetched. */
  | { kind: 'unreadable'; reason: string };

export const LINK_REASON = 'a symbolic link';

export interface Match {
  path: string;
  line: number;
  text: string;
}

/** `partial` says why a result may be missing entries, so that nobody takes it as proof of absence. */
export interface Listing<T> {
  entries: T[];
  partial: string | null;
}

/** A read-only snapshot of one commit. Paths are relative to its root and use `/`. Results are ordered by path. */
export interface Source {
  read(path: string): Promise<SourceFile>;
  /** Every file under a folder, at any depth. The empty string is the root. */
  list(folder: string): Promise<Listing<string>>;
  /** At most `limit` lines that hold `text` literally, in a folder or a single file. */
  search(text: string, under: string, limit: number): Promise<Listing<Match>>;
}

/** One side of a change. `sha` is null for a tree that is not a commit. */
export interface Snapshot {
  source: Source;
  sha: string | null;
  /** Git's id for its files, when they are no commit. */
  tree?: string;
  /** When it was committed, as in 2024-03. */
  month?: string | null;
  /** It lacks files that the repository has. */
  partial?: boolean;
}
