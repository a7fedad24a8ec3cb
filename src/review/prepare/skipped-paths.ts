import picomatch from 'picomatch';
import type { Change, FileChange } from '../../domain/change.js';
import type { Guardrails } from '../../domain/guardrails.js';
import type { Source } from '../ports/source.js';

interface Pattern {
  reason: string;
  matches: (text: string) => boolean;
}

interface PathMatch {
  reason: string;
  /** The path of the skipped folder, when that is what matched. */
  folder: string | null;
}

const GLOB_OPTIONS = { dot: true, windows: false };

/** Which files of a change are skipped for their path. */
export class SkipPolicy {
  readonly mayBeBinary: (path: string) => boolean;
  private readonly files: Pattern[];
  private readonly folders: Pattern[];
  private readonly foldersInBase = new Map<string, Promise<boolean>>();

  constructor(
    skip: Guardrails['skip'],
    change: Change,
    private readonly base: Source | null,
  ) {
    this.mayBeBinary = picomatch(skip.binary, { ...GLOB_OPTIONS, nocase: true });
    this.files = compile(skip.files);
    this.folders = compile(skip.folders);
    // A file that was there before the change proves that its folder was.
    for (const file of change.files.filter(({ status }) => status !== 'added')) {
      const folder = this.matchFolder(file.oldPath ?? file.path)?.folder;
      if (folder) this.foldersInBase.set(folder, Promise.resolve(true));
    }
  }

  matches(path: string): boolean {
    return this.match(path) !== null;
  }

  async reasonToSkip(file: FileChange): Promise<string | null> {
    const match = this.match(file.path);
    if (!match || (file.oldPath !== null && !this.match(file.oldPath))) return null;
    if (match.folder === null || (await this.isInBase(match.folder))) return match.reason;
    return null;
  }

  private match(path: string): PathMatch | null {
    // `vendor/../app.js` is not vendored.
    if (path.split('/').includes('..')) return null;
    const pattern = this.files.find(({ matches }) => matches(path));
    return pattern ? { reason: pattern.reason, folder: null } : this.matchFolder(path);
  }

  /** The outermost skipped folder on a path. */
  private matchFolder(path: string): PathMatch | null {
    const names = path.split('/').slice(0, -1);
    for (const [depth, name] of names.entries()) {
      const pattern = this.folders.find(({ matches }) => matches(name));
      if (pattern) return { reason: pattern.reason, folder: names.slice(0, depth + 1).join('/') };
    }
    return null;
  }

  private isInBase(folder: string): Promise<boolean> {
    const known = this.foldersInBase.get(folder) ?? holdsFiles(this.base, folder);
    this.foldersInBase.set(folder, known);
    return known;
  }
}

function compile(globsByReason: Record<string, string[]>): Pattern[] {
  return Object.entries(globsByReason).map(([reason, globs]) => ({ reason, matches: picomatch(globs, GLOB_OPTIONS) }));
}

async function holdsFiles(base: Source | null, folder: string): Promise<boolean> {
  const listing = await base?.list(folder);
  return listing?.entries.some((path) => path.startsWith(`${folder}/`)) ?? false;
}
