import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { unescape } from 'node:querystring';

const DEEPEST = 64;
const THIRD_PARTY = /(?:^|\/)(?:node_modules|site-packages|dist-packages|vendor|\.cargo)\//;

/** Tells which changed file a tool means. A path that could mean several means none. */
export class ChangedPaths {
  private readonly paths: ReadonlySet<string>;
  /** Each tail of a changed path, with that path; null if several share it. */
  private readonly byTail = new Map<string, string | null>();

  /** `checkout` is where the files are now, if anywhere. `ranIn` is where they were when the tool ran, if known. */
  constructor(
    paths: readonly string[],
    private readonly checkout: string | null,
    private readonly ranIn: string | null = null,
  ) {
    this.paths = new Set(paths);
    for (const path of this.paths) {
      for (const tail of tailsOf(path)) this.byTail.set(tail, this.byTail.has(tail) ? null : path);
    }
  }

  resolve(written: string): string | null {
    const path = normalise(written);
    if (!/^(?:[a-z]:)?\//.test(path)) return this.fromRelative(path);

    const root = this.ranIn ?? this.checkout;
    const prefix = root && `${normalise(root).replace(/\/$/, '')}/`;
    if (prefix && path.startsWith(prefix)) return this.ifChanged(path.slice(prefix.length));
    return this.ranIn === null ? this.fromAnotherMachine(path) : null;
  }

  /** A tool that ran in a subfolder names only the end of a path. */
  private fromRelative(path: string): string | null {
    const longer = this.byTail.get(path);
    return this.ifChanged(path) ?? (longer && !this.exists(path) ? longer : null);
  }

  private fromAnotherMachine(path: string): string | null {
    const tails = tailsOf(path);
    const at = tails.findIndex((tail) => this.paths.has(tail));
    const match = tails[at];
    if (match === undefined || THIRD_PARTY.test(path.slice(0, -match.length))) return null;
    return tails.slice(0, at).some((longer) => this.exists(longer)) ? null : match;
  }

  private ifChanged(path: string): string | null {
    return this.paths.has(path) ? path : null;
  }

  private exists(path: string): boolean {
    return this.checkout !== null && existsSync(join(this.checkout, path));
  }
}

function normalise(written: string): string {
  const path = written.startsWith('file:') ? unescape(written.replace(/^file:(?:\/\/[^/]*)?/, '')) : written;
  return posix
    .normalize(path.replaceAll('\\', '/'))
    .replace(/^\/?([A-Za-z]):/, (_, drive: string) => `${drive.toLowerCase()}:`);
}

/** `a/b/c`, `b/c` and `c`. */
function tailsOf(path: string): string[] {
  const parts = path.split('/').slice(-DEEPEST);
  return parts.map((_, index) => parts.slice(index).join('/'));
}
