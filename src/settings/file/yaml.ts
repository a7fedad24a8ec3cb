import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document, type ErrorCode } from 'yaml';
import { InputError, messageOf } from '../../domain/errors.js';
import { clip, counted } from '../../domain/text.js';

export type KeyPath = readonly PropertyKey[];

export interface Yaml {
  value: unknown;
  /** The line of a key or list entry, or of the nearest thing round it that exists. */
  lineOf: (path: KeyPath) => number;
}

const LONGEST_FILE = 100_000;

const QUOTE_IT = 'Put a value that starts with *, !, @, %, [ or { in quotes, as in "*.snap".';

const REMEDIES: Partial<Record<ErrorCode, string>> = {
  DUPLICATE_KEY: 'This key is already set above. Keep one of the two.',
  MULTIPLE_DOCS: 'A second YAML document starts here. Remove the "---" line.',
  TAB_AS_INDENT: 'YAML is indented with spaces. Replace the tab.',
  TAG_RESOLVE_FAILED: QUOTE_IT,
  BAD_ALIAS: QUOTE_IT,
  BAD_SCALAR_START: QUOTE_IT,
  UNEXPECTED_TOKEN: `This is not YAML. Check the indentation. ${QUOTE_IT}`,
  BLOCK_AS_IMPLICIT_KEY: 'This is not YAML. Check the indentation, and put a value that holds ": " in quotes.',
  BAD_DQ_ESCAPE: 'Between double quotes, "\\" starts an escape. Write "/" between folders, or use single quotes.',
};

export function parseYaml(name: string, text: string): Yaml {
  if (text.length > LONGEST_FILE)
    throw new InputError(`${name} is over the limit of ${counted(LONGEST_FILE, 'character')}. Shorten it.`);

  const lineCounter = new LineCounter();
  // The core schema keeps `off` a word even under a "%YAML 1.1" line.
  const options = {
    lineCounter,
    schema: 'core',
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    stringKeys: true,
  } as const;
  const lines = text.split(/\r\n?|\n/);
  const document = parseDocument(lines.join('\n'), options);
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const fault = firstFault(document);
  if (fault) {
    const line = lineAt(fault.offset);
    throw new InputError(`${name}:${line}: ${pastingRemedy(lines[line - 1] ?? '') ?? fault.remedy}`);
  }

  try {
    return { value: document.toJS(), lineOf: (path) => lineAt(offsetOf(document.contents, path) ?? 0) };
  } catch (cause) {
    throw new InputError(`${name} cannot be expanded (${messageOf(cause)}). Use fewer aliases.`, { cause });
  }
}

/** Warnings count too: the parser takes an unquoted `!keep.md` for a tag, and would drop it. */
function firstFault(document: Document): { offset: number; remedy: string } | undefined {
  const faults = [...document.errors, ...document.warnings].map(({ code, message, pos }) => ({
    offset: pos[0],
    remedy: REMEDIES[code] ?? `This is not YAML (${clip(message, 200)}). Correct the syntax.`,
  }));
  const anchors = new Set<string>();
  visit(document, {
    Value(_, { anchor, tag, range }) {
      if (anchor) anchors.add(anchor);
      if (tag === '!') faults.push({ offset: range?.[0] ?? 0, remedy: QUOTE_IT });
    },
    Alias(_, { source, range }) {
      if (!anchors.has(source)) faults.unshift({ offset: range?.[0] ?? 0, remedy: QUOTE_IT });
    },
  });
  return faults.sort((a, b) => a.offset - b.offset)[0];
}

/** What copying from a web page leaves behind, and the parser's own words would not point to. */
function pastingRemedy(line: string): string | undefined {
  if (line.startsWith('```')) return 'This is a Markdown code fence. Remove it.';
  return line.includes('\u00A0') ? 'This line has a no-break space. Type an ordinary one.' : undefined;
}

function offsetOf(node: unknown, [key, ...rest]: KeyPath): number | undefined {
  if (key === undefined) return undefined;
  const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
  const item: unknown = isSeq(node) ? node.get(key, true) : undefined;
  const start = pair?.key ?? item;
  return isNode(start) ? (offsetOf(pair?.value ?? item, rest) ?? start.range?.[0]) : undefined;
}
