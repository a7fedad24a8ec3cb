import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { unescape } from 'node:querystring';
import type { Diagnostic } from '../domain/check.js';
import { clip, collapseSpace } from '../domain/text.js';
import { LONGEST_MESSAGE, type Complaint } from './readers/complaint.js';
import { withoutColours } from './readers/output.js';

/** For one check or one SARIF file. */
export const MOST_DIAGNOSTICS = 2000;

const MOST_MESSAGES_A_LINE = 3;
const LONGEST_TOOL = 100;

const DEEPEST = 64;
const THIRD_PARTY = /(?:^|\/)(?:node_modules|site-packages|dist-packages|vendor|\.cargo)\//;

type Attributed = Complaint & Pick<Diagnostic, 'tool' | 'ruleId'>;

/** Puts each complaint at the first of its places that is in a changed file. Those on one line become one. */
export function diagnosticsOf(complaints: readonly Attributed[], changed: ChangedPaths): Diagnostic[] {
  const byLine = new Map<string, { at: Omit<Diagnostic, 'message'>; messages: Set<string> }>();
  for (const { tool, ruleId, places, message } of complaints) {
    const place = places
      .map(({ path, line }) => ({ path: changed.resolve(path), line }))
      .find(({ path, line }) => path !== null && Number.isSafeInteger(line) && line > 0);
    if (!place?.path) continue;
    const at = { tool: clip(tool, LONGEST_TOOL), ruleId, path: place.path, line: place.line };
    const key = JSON.stringify(at);
    const { messages } = byLine.get(key) ?? { messages: new Set<string>() };
    if (messages.size < MOST_MESSAGES_A_LINE)
      messages.add(collapseSpace(withoutColours(message.slice(0, LONGEST_MESSAGE))));
    byLine.set(key, { at, messages });
  }
  return [...byLine.values()].map(({ at, messages }) => ({
    ...at,
    message: clip([...messages].join('; '), LONGEST_MESSAGE) || 'The tool gave no message.',
  }));
}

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
