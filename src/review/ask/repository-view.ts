import { linesOf, type DiffLine, type FileChange } from '../../domain/change.js';
import { isNotebook, sourceOfNotebook } from '../../domain/notebook.js';
import { clip } from '../../domain/text.js';
import type { Redactor } from '../ports/detectors.js';
import type { Listing, Snapshot, Source } from '../ports/source.js';
import { listLine, quoted, visible } from './listing.js';

const MOST_RESULT_CHARS = 40_000;
const MOST_LINE_CHARS = 500;
const MATCHES_SHOWN = 40;
const MATCHES_COUNTED = 2000;

const PARTIAL = 'this tree holds only some of the files';

/** The result of a look-up. */
export interface Shown {
  text: string;
  /** The files that show in it. */
  paths: string[];
  /** It is evidence of nothing, not even of absence. */
  failed: boolean;
}

type Lines = string[] | { reason: string; failed: boolean };

/** The head commit as a model may see it: masked, numbered, bounded, and honest about what it leaves out. */
export class RepositoryView {
  /** Not finding something in it proves nothing. */
  readonly partial: boolean;
  private readonly source: Source;
  private readonly changed: Map<string, FileChange>;
  private readonly masked = new Map<string, Promise<Lines>>();

  /** `files` is the change, already masked. */
  constructor(
    { source, partial = false }: Snapshot,
    private readonly redactor: Redactor,
    files: readonly FileChange[],
  ) {
    this.source = source;
    this.partial = partial;
    this.changed = new Map(files.map((file) => [file.path, file]));
  }

  changeOf(path: string): FileChange | undefined {
    return this.changed.get(path);
  }

  /** The whole file with the change marked in it: no lines if there is no such file, and null if it cannot be read. */
  async linesOf(path: string): Promise<DiffLine[] | null> {
    const lines = await this.linesAt(path).catch(() => ({ reason: '', failed: true }));
    if ('reason' in lines) return lines.failed ? null : [];
    return markChange(lines, this.changed.get(path)).flat();
  }

  async read(given: string, from: number, to: number): Promise<Shown> {
    const path = tidied(given);
    const lines = await this.linesAt(path);
    if ('reason' in lines)
      return { text: `${quoted(path)} cannot be read: ${lines.reason}`, paths: [path], failed: lines.failed };
    const marked = markChange(lines, this.changed.get(path)).slice(Math.max(from, 1) - 1, Math.max(to, 0));
    const text = bounded(`${quoted(path)} has ${lines.length} lines.`, marked.flat().map(listLine));
    return { text, paths: [path], failed: false };
  }

  async search(text: string, under: string, skip: number): Promise<Shown> {
    if (text.trim() === '' || /[\r\n]/.test(text))
      return { text: 'Search for part of one line.', paths: [], failed: true };
    const { entries, partial } = this.qualified(await this.source.search(text, under, MATCHES_COUNTED));
    const page = entries.slice(skip, skip + MATCHES_SHOWN);
    // Lines come from the masked file: part of a key is not recognisable alone, and a hit inside one would leak it.
    const hits = await Promise.all(
      page.map(async ({ path, line }) => {
        const lines = await this.linesAt(path);
        if ('reason' in lines) return [`${visible(path)}:${line}: (${lines.reason})`];
        const shown = lines[line - 1];
        return shown?.includes(text) ? [`${visible(path)}:${line}: ${visible(shown.trim())}`] : [];
      }),
    );
    const total = entries.length - page.length + hits.flat().length;
    const next = skip + page.length;
    const more =
      next < entries.length ? ` These are ${skip + 1} to ${next}; search again with skip ${next} for more.` : '';
    return {
      text: bounded(`Lines that hold ${quoted(text)}: ${total}.${more}${caveat(partial)}`, hits.flat()),
      paths: entries.map(({ path }) => path),
      failed: partial !== null && entries.length === 0,
    };
  }

  async list(folder: string): Promise<Shown> {
    const prefix = tidied(folder);
    const { entries: paths, partial } = this.qualified(await this.source.list(prefix));
    const children = new Set(paths.map((path) => path.slice(prefix ? prefix.length + 1 : 0).replace(/\/.*/s, '/')));
    const listing = bounded(`Entries: ${children.size}.${caveat(partial)}`, [...children].map(visible));
    const text = paths[0] === prefix ? `${quoted(prefix)} is a file.` : listing;
    return { text, paths, failed: partial !== null && paths.length === 0 };
  }

  private qualified<T>({ entries, partial }: Listing<T>): Listing<T> {
    return { entries, partial: partial ?? (this.partial ? PARTIAL : null) };
  }

  private linesAt(path: string): Promise<Lines> {
    const lines = this.masked.get(path) ?? this.readMasked(path);
    this.masked.set(path, lines);
    return lines;
  }

  private async readMasked(path: string): Promise<Lines> {
    const file = await this.source.read(path);
    if (file.kind === 'absent')
      return { reason: this.partial ? PARTIAL : 'there is no such file', failed: this.partial };
    if (file.kind === 'unreadable') return { reason: file.reason, failed: true };
    const text = await this.redactor.text(isNotebook(path) ? sourceOfNotebook(file.text) : file.text, path);
    return text === '' ? [] : text.replace(/\r?\n$/, '').split(/\r?\n/);
  }
}

function tidied(path: string): string {
  return path.replace(/^\.(\/|$)|\/$/g, '');
}

/** One entry for each line of the file: that line, with the removed lines that stood next to it. */
function markChange(lines: readonly string[], change: FileChange | undefined): DiffLine[][] {
  const marked = lines.map((text, index): DiffLine[] => [{ kind: 'context', text, oldLine: 0, newLine: index + 1 }]);
  // A hunk with no context has no line of the new side, so a removed line is placed by the lines gained before it.
  let gained = 0;
  for (const line of change ? linesOf(change) : []) {
    if (line.kind === 'removed') {
      const next = marked[line.oldLine + gained - 1];
      if (next) next.splice(-1, 0, line);
      else marked.at(-1)?.push(line);
      gained -= 1;
    } else {
      marked[line.newLine - 1]?.splice(-1, 1, line);
      gained = line.kind === 'added' ? gained + 1 : line.newLine - line.oldLine;
    }
  }
  return marked;
}

function caveat(partial: string | null): string {
  return partial === null ? '' : ` This may not be all: ${partial}`;
}

function bounded(heading: string, lines: readonly string[]): string {
  const kept = [heading];
  let chars = 0;
  for (const line of lines.map((text) => clip(text, MOST_LINE_CHARS))) {
    chars += line.length + 1;
    if (chars > MOST_RESULT_CHARS) return [...kept, '(The rest is left out: ask for less at a time.)'].join('\n');
    kept.push(line);
  }
  return kept.join('\n');
}
