import { folderOf } from '../../domain/policy.js';
import { attributePattern, type Matcher } from '../globs.js';
import type { TreeReader } from './tree-reader.js';

export const ATTRIBUTES_FILE = '.gitattributes';

const ATTRIBUTE = /^([-!]?)linguist-generated(?:=(.*))?$/;
const MACRO = '[attr]';

/** Git ignores a longer line. */
const LONGEST_LINE = 2047;

/** What a line says of `linguist-generated` for the files that its pattern matches. */
interface Marking {
  pattern: string;
  generated: boolean;
  /** The file and line. */
  origin: string;
  matches: Matcher;
}

/** `folders` come outermost first, so that the last marking to match is the one that git would take. */
export async function readMarkings(read: TreeReader, folders: readonly string[]) {
  const markings: Marking[] = [];
  const warnings: string[] = [];
  const macros = new Map<string, boolean | undefined>();
  for await (const file of read(folders.map((folder) => folder + ATTRIBUTES_FILE))) {
    if (file.kind === 'text') markings.push(...parseMarkings(file.path, file.text, macros));
    else warnings.push(`${file.path} was not read (${file.reason}), so files that it calls generated are reviewed.`);
  }
  const isGenerated: Matcher = (path) => markings.findLast(({ matches }) => matches(path))?.generated ?? false;
  return { markings, isGenerated, warnings };
}

function parseMarkings(file: string, text: string, macros: Map<string, boolean | undefined>): Marking[] {
  const folder = folderOf(file);
  const lines = text.split('\n').map((line) => (line.length > LONGEST_LINE ? [] : wordsOf(line)));
  // Only the root's file may define a macro.
  for (const [first = '', ...attributes] of folder === '' ? lines : []) {
    if (first.startsWith(MACRO)) macros.set(first.slice(MACRO.length), saysGenerated(attributes, macros));
  }
  return lines.flatMap(([pattern = '', ...attributes], index) => {
    const generated = saysGenerated(attributes, macros);
    if (generated === undefined || /^(?:$|\/$|[#!]|\[attr\])/.test(pattern)) return [];
    const matchesHere = attributePattern(pattern);
    const matches: Matcher = (path) => path.startsWith(folder) && matchesHere(path.slice(folder.length));
    return { pattern, generated, origin: `${file}:${index + 1}`, matches };
  });
}

/** The pattern, out of its quotes if it has them, and then the attributes. */
function wordsOf(line: string): string[] {
  const [, quoted, rest = line] = /^\s*"((?:\\.|[^"\\])*)"(.*)$/s.exec(line) ?? [];
  const words = rest.split(/[ \t\r]+/).filter(Boolean);
  return quoted === undefined ? words : [quoted.replace(/\\(["\\])/g, '$1'), ...words];
}

function saysGenerated(attributes: readonly string[], macros: Map<string, boolean | undefined>): boolean | undefined {
  const states = attributes.map((attribute) => {
    const match = ATTRIBUTE.exec(attribute);
    return match ? match[1] === '' && match[2] !== 'false' : macros.get(attribute);
  });
  return states.findLast((state) => state !== undefined);
}
