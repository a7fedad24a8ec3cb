import { folderOf } from '../../domain/policy.js';
import { attributePattern, type Matcher } from '../globs.js';
import type { TreeReader } from './tree-reader.js';

export const ATTRIBUTES_FILE = '.gitattributes';

const ATTRIBUTE = /^([-!]?)linguist-(generated|vendored)(?:=(.*))?$/;
const MACRO = '[attr]';

/** Git ignores a longer line. */
const LONGEST_LINE = 2047;

/** Set, unset, or with null put back to unspecified. An attribute that is not mentioned is left out. */
export type Marks = Partial<Record<'generated' | 'vendored', boolean | null>>;

/** What a line says of the files that its pattern matches. */
interface Marking {
  pattern: string;
  marks: Marks;
  /** The file and line. */
  origin: string;
  matches: Matcher;
}

/** `folders` come outermost first, so that the last marking to match is the one that git would take. */
export async function readMarkings(read: TreeReader, folders: readonly string[]) {
  const markings: Marking[] = [];
  const warnings: string[] = [];
  const macros = new Map<string, Marks>();
  for await (const file of read(folders.map((folder) => folder + ATTRIBUTES_FILE))) {
    if (file.kind === 'text') markings.push(...parseMarkings(file.path, file.text, macros));
    else warnings.push(`${file.path} was not read (${file.reason}), so files that it calls generated are reviewed.`);
  }
  const marksOf = (path: string) => merged(markings.filter(({ matches }) => matches(path)).map(({ marks }) => marks));
  return { markings, marksOf, warnings };
}

function parseMarkings(file: string, text: string, macros: Map<string, Marks>): Marking[] {
  const folder = folderOf(file);
  const lines = text.split('\n').map((line) => (line.length > LONGEST_LINE ? [] : wordsOf(line)));
  // Only the root's file may define a macro.
  for (const [first = '', ...attributes] of folder === '' ? lines : []) {
    if (first.startsWith(MACRO)) macros.set(first.slice(MACRO.length), marksIn(attributes, macros));
  }
  return lines.flatMap(([pattern = '', ...attributes], index) => {
    const marks = marksIn(attributes, macros);
    if (Object.keys(marks).length === 0 || /^(?:$|\/$|[#!]|\[attr\])/.test(pattern)) return [];
    const matchesHere = attributePattern(pattern);
    const matches: Matcher = (path) => path.startsWith(folder) && matchesHere(path.slice(folder.length));
    return { pattern, marks, origin: `${file}:${index + 1}`, matches };
  });
}

/** The pattern, out of its quotes if it has them, and then the attributes. */
function wordsOf(line: string): string[] {
  const [, quoted, rest = line] = /^\s*"((?:\\.|[^"\\])*)"(.*)$/s.exec(line) ?? [];
  const words = rest.split(/[ \t\r]+/).filter(Boolean);
  return quoted === undefined ? words : [quoted.replace(/\\(["\\])/g, '$1'), ...words];
}

function marksIn(attributes: readonly string[], macros: Map<string, Marks>): Marks {
  return merged(
    attributes.map((attribute) => {
      const [, sign, name, value] = ATTRIBUTE.exec(attribute) ?? [];
      return name ? { [name]: sign === '!' ? null : sign === '' && value !== 'false' } : (macros.get(attribute) ?? {});
    }),
  );
}

function merged(marks: readonly Marks[]): Marks {
  return marks.reduce((all, later) => ({ ...all, ...later }), {});
}
