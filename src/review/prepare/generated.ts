import { countChanges, linesOf, numberOn, type FileChange, type Side } from '../../domain/change.js';
import type { Source } from '../ports/source.js';

/** Far enough down to pass a licence. */
const OPENING_LINES = 25;
const HEADER_CHARS = 300;

/** Each read may be an API request. They go to the largest changes; a generated file that misses out is reviewed. */
const BASE_READS = 20;

/** A generator's template opens with the header of what it makes. */
const TEMPLATE =
  /(?:^|\/)_?(?:templates?|tmpl|stubs)\/|[._](?:tmpl|tpl|gotmpl|gotpl|template|j2|jinja2?|erb|eex|ejs|njk|mako|mustache|hbs|handlebars|liquid|ftl|vm|tt|t4|stg|stub|in)(?:\.\w+)?$/i;

/** A line of code or markup. Blank lines, comments and what must precede a comment are not. */
const CODE =
  /^\s*(?!\/\/|#|\/?\*|--|<!|<\?|;|%|'|"""|\(\*|\{-|(?:package|namespace|using|import) [\w.\\]+;?\s*$|["']use \w+["'])\S/;
const BLOCK_COMMENT = /\/\*[^]*?(?:\*\/|$)|<!--[^]*?(?:-->|$)|^"""[^]*?(?:"""|$(?![^]))/g;

/** Knows a generated file by a comment above its first line of code. Further down, that is a template or a remark. */
export class GeneratedHeaders {
  private readonly patterns: RegExp[];

  constructor(patterns: readonly string[]) {
    this.patterns = patterns.map((pattern) => new RegExp(pattern, 'i'));
  }

  /** The files that said they were generated before the change, and still say so after it. */
  async findGenerated(files: readonly FileChange[], base: Source | null): Promise<Set<FileChange>> {
    const edited = files.filter(
      ({ path, status, hunks }) => (status === 'modified' || status === 'renamed') && hunks[0] && !TEMPLATE.test(path),
    );
    // A header may be rewritten, as when it holds the generator's version.
    const generated = new Set(edited.filter((file) => this.shows(file, 'old') && this.shows(file, 'new')));
    if (!base || this.patterns.length === 0) return generated;

    const undecided = edited.filter((file) => !generated.has(file) && opening(file, 'old').length < OPENING_LINES);
    await Promise.all(
      largest(undecided, BASE_READS).map(async (file) => {
        const row = await this.rowIn(base, file.oldPath ?? file.path);
        const touched = linesOf(file).some(({ kind, oldLine }) => kind === 'removed' && oldLine === row + 1);
        if (row >= 0 && !touched) generated.add(file);
      }),
    );
    return generated;
  }

  /** Whether a generated file was copied, or moved and rid of its header. */
  async leavesGenerated(file: FileChange, head: Source | null): Promise<boolean> {
    if (file.oldPath === null) return false;
    if (this.shows(file, 'old')) return true;
    const removed = linesOf(file).filter((line) => line.kind === 'removed' && line.oldLine <= OPENING_LINES);
    if (removed.some(({ text }) => this.isHeader(text))) return true;
    return file.status === 'copied' && head !== null && (await this.rowIn(head, file.path)) >= 0;
  }

  private shows(file: FileChange, side: Side): boolean {
    return this.rowOf(opening(file, side)) >= 0;
  }

  private async rowIn(source: Source, path: string): Promise<number> {
    const file = await source.read(path);
    return file.kind === 'text' ? this.rowOf(file.text.split(/\r?\n/, OPENING_LINES)) : -1;
  }

  /** Where the header is among a file's first lines, or -1. */
  private rowOf(opening: readonly string[]): number {
    const lines = opening.map((text) => text.slice(0, HEADER_CHARS));
    const row = lines.findIndex((text) => this.isHeader(text));
    const above = lines.slice(0, Math.max(row, 0)).join('\n').replace(BLOCK_COMMENT, '');
    return above.split('\n').some((text) => CODE.test(text)) ? -1 : row;
  }

  private isHeader(text: string): boolean {
    return this.patterns.some((pattern) => pattern.test(text.slice(0, HEADER_CHARS)));
  }
}

/** The lines from the first on, as far as the diff shows them with no gap. */
function opening(file: FileChange, side: Side): string[] {
  const lines = (file.hunks[0]?.lines ?? []).filter((line) => numberOn(line, side) !== null).slice(0, OPENING_LINES);
  return lines[0] && numberOn(lines[0], side) === 1 ? lines.map(({ text }) => text) : [];
}

function largest(files: FileChange[], count: number): FileChange[] {
  return files
    .map((file) => ({ file, ...countChanges(file) }))
    .sort((a, b) => b.additions + b.deletions - (a.additions + a.deletions))
    .slice(0, count)
    .map(({ file }) => file);
}
