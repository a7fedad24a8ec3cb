import type { Node } from 'web-tree-sitter';
import type { Edit } from '../domain/finding.js';
import { applyEdits } from '../domain/fix.js';
import { parserFor, syntaxOfPath } from './syntax/parser.js';

const PARSE_MS = 2000;

/** Whether the edits of one file may be applied as they are. In a language that we cannot parse, none may. */
export async function isSoundFix(text: string, path: string, edits: readonly Edit[]): Promise<boolean> {
  const fixed = applyEdits(text, edits);
  const lines = text.split(/\r?\n/);
  if (fixed === text || !edits.every((edit) => fitsItsPlace(lines, edit))) return false;
  const before = await countErrors(text, path);
  const after = await countErrors(fixed, path);
  return before !== null && after !== null && after <= before;
}

/** Two slips that still parse: repeating a neighbouring line, and losing the indentation. */
function fitsItsPlace(lines: readonly string[], { line, end_line: last, added: fix }: Edit): boolean {
  if (last > lines.length) return false;
  if (fix.length === 0) return true;
  const same = (a = '', b = '') => a.trim() !== '' && a.trimEnd() === b.trimEnd();
  const repeatsAbove = same(fix[0], lines[line - 2]) && !same(fix[0], lines[line - 1]);
  const repeatsBelow = same(fix.at(-1), lines[last]) && !same(fix.at(-1), lines[last - 1]);
  const indentOf = (entries: readonly string[]) => /^[ \t]*/.exec(entries.find((entry) => entry.trim()) ?? '')?.[0];
  return !repeatsAbove && !repeatsBelow && indentOf(fix) === indentOf(lines.slice(line - 1));
}

async function countErrors(text: string, path: string): Promise<number | null> {
  if (/\.ya?ml$|\.json$/i.test(path)) {
    const { parseAllDocuments } = await import('yaml');
    return path.toLowerCase().endsWith('.json')
      ? jsonErrors(text)
      : parseAllDocuments(text).flatMap(({ errors }) => errors).length;
  }
  const syntax = syntaxOfPath(path);
  const tree = syntax && (await parserFor(syntax.grammar))(text, performance.now() + PARSE_MS);
  if (!tree) return null;
  try {
    return errorsUnder(tree.rootNode);
  } finally {
    tree.delete();
  }
}

/** A file that is not plain JSON to begin with gives no count to compare. */
function jsonErrors(text: string): 0 | null {
  try {
    JSON.parse(text);
    return 0;
  } catch {
    return null;
  }
}

function errorsUnder(root: Node): number {
  let errors = 0;
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (node.isError || node.isMissing) errors += 1;
    if (node.hasError) for (const child of node.children) stack.push(child);
  }
  return errors;
}
