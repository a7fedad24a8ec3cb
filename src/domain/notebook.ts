import { createScanner } from 'jsonc-parser';

/** Joins the lines of a cell that the notebook keeps on one line, since all are cited by that line's number. */
export const LINE_BREAK = '↵';

/** Keys under which a notebook keeps what nobody typed. */
const NOT_TYPED = new Set(['outputs', 'attachments', 'metadata', 'data']);
const UNKNOWN = '?';

export function isNotebook(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

/** The cells' source, each line where the file has it. All other lines are blank. */
export function sourceOfNotebook(text: string): string {
  const reader = new NotebookReader();
  return text.replace(/[^\r\n]+/g, (line) => reader.read(line) ?? '');
}

/** Reads a notebook's JSON one line after another, from its top or from the middle, and gives the cells' source. */
export class NotebookReader {
  /** The `cell_type` of the cell that is being read, once that was seen. */
  cellType = '';
  /** For each open object or array, the key that is being read in it. An array goes by the key that holds it. */
  private keys = [UNKNOWN];

  /**
   * For a start in the middle. Jupyter and Colab indent a cell's source by four levels, and outputs by more. Any doubt
   * counts as source.
   */
  static from(firstLine: string): NotebookReader {
    const reader = new NotebookReader();
    const indent = firstLine.search(/[^ ]/);
    if (indent <= 4 || indent === 8 || indent === 16) reader.keys = ['source'];
    return reader;
  }

  copy(): NotebookReader {
    return Object.assign(new NotebookReader(), { cellType: this.cellType, keys: [...this.keys] });
  }

  /** Null for a line that holds no source. A line that is not JSON comes back as it is. */
  read(line: string): string | null {
    const scanner = createScanner(line, true);
    const source: string[] = [];
    let pending: string | null = null;
    const settle = () => {
      if (pending !== null && this.keys.at(-1) === 'cell_type') this.cellType = pending;
      else if (pending !== null && this.isInSource) source.push(pending.replace(/\r?\n$/, ''));
      pending = null;
    };
    for (scanner.scan(); scanner.getTokenLength() > 0 && scanner.getTokenOffset() < line.length; scanner.scan()) {
      const first = line.charAt(scanner.getTokenOffset());
      if (first === ':' && pending !== null) [this.keys[this.keys.length - 1], pending] = [pending, null];
      settle();
      if (first === '"') pending = scanner.getTokenValue();
      else if (first === '{') this.open(UNKNOWN);
      else if (first === '[') this.open(this.keys.at(-1) ?? UNKNOWN);
      else if (first === '}' || first === ']') this.close();
      else if (!/[-\d:,tfnNI]/.test(first)) return line;
    }
    settle();
    return source.length === 0 ? null : source.join(LINE_BREAK).replace(/\r?\n/g, LINE_BREAK);
  }

  private open(key: string): void {
    if (this.keys.at(-1) === 'cells') this.cellType = '';
    this.keys.push(key);
  }

  private close(): void {
    this.keys.pop();
    if (this.keys.length === 0) this.keys.push(UNKNOWN);
  }

  private get isInSource(): boolean {
    const key = this.keys.at(-1);
    return (key === 'source' || key === 'input') && !this.keys.some((outer) => NOT_TYPED.has(outer));
  }
}
