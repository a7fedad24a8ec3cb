import type { FileChange } from '../../domain/change.js';
import { isNotebook } from '../../domain/notebook.js';
import type { Detection, Examination } from '../../review/ports/detectors.js';
import type { Source } from '../../review/ports/source.js';
import { addedLines, excerptsOf, type Excerpt } from '../excerpt.js';
import { faultsIn, reasonFor, type SyntaxCode } from './faults.js';
import type { Language } from './language.js';
import { parserFor, syntaxOfPath, type Syntax } from './parser.js';
import { parseProgram, type Program } from './program.js';
import { isProvenSafe } from './proof.js';

const MILLISECONDS_PER_FILE = 5_000;

/** Tests and documentation builds run their own text and trust their own servers on purpose. */
const TEST_OR_DOCS =
  /^docs?\/|(?:^|\/)(?:tests?|__tests__|spec|testdata|e2e)\/|(?:^|\/)(?:test_[^/]*|conftest)\.py$|[._](?:test|spec)\.\w+$|Tests?\.(?:java|cs|php)$|\.Tests?\/|_(?:unit)?test\.c\w*$/;
const BUILDS_TEXT =
  /["'`]\s*[+%]|\+\s*["'`]|^\s*[+%]|\+=|<<|\{[\w@]|\.=|\$\w|strn?cat|format|printf|append|concat|join|push|write|replace/i;

/** Finds injection, unsafe deserialisation, unchecked TLS and weak password hashes in a file's added lines. */
export async function scanSyntax(file: FileChange, head: Source | null): Promise<Detection[]> {
  const syntax = syntaxOf(file);
  if (!syntax || TEST_OR_DOCS.test(file.path)) return [];
  const added = addedLines(file);
  const namesSink = sinkTest(syntax.language);
  if (![...added.values()].some((text) => namesSink(text) || BUILDS_TEXT.test(text))) return [];

  const excerpts = (await excerptsOf(file, head)).filter(({ lines }) => lines.some(namesSink));
  const detections = new Map<string, Detection>();
  for (const fault of (await readEach(excerpts, syntax, faultsIn)).flat()) {
    const { code } = fault;
    const line = fault.lines.find((candidate) => added.has(candidate));
    if (line === undefined) continue;
    detections.set(`${code} ${line}`, { code, path: file.path, line, reason: reasonFor(fault), conclusive: false });
  }
  return [...detections.values()];
}

export async function examineSyntax(
  code: SyntaxCode,
  file: FileChange,
  line: number,
  head: Source | null,
): Promise<Examination> {
  const syntax = syntaxOf(file);
  if (!syntax) return { answer: 'unknown' };
  const excerpts = (await excerptsOf(file, head)).filter(
    ({ firstLine, lines, oneLine }) => !oneLine && firstLine <= line && line < firstLine + lines.length,
  );
  const [examination] = await readEach(excerpts, syntax, (program): Examination => {
    if (faultsIn(program).some((fault) => fault.code === code && fault.lines.includes(line))) {
      return { answer: 'confirmed' };
    }
    if (!isProvenSafe(code, line, program)) return { answer: 'unknown' };
    const why =
      code === 'security:sql-injection'
        ? 'The query text is constant, and any values go in as parameters.'
        : 'The argument is constant.';
    return { answer: 'refuted', why };
  });
  return examination ?? { answer: 'unknown' };
}

function syntaxOf(file: FileChange): Syntax | undefined {
  return file.content === 'text' && file.status !== 'deleted' ? syntaxOfCode(file.path) : undefined;
}

/** A notebook's cells are taken for Python. In another language they do not parse, and so give no finding. */
export function syntaxOfCode(path: string): Syntax | undefined {
  return syntaxOfPath(isNotebook(path) ? 'cell.py' : path);
}

/** A cheap look at one line, so that most changes load no grammar. */
function sinkTest({ sinks, tlsOff }: Language): (text: string) => boolean {
  const methods = sinks.flatMap((sink) => (sink.when ? [] : sink.methods.split(' ')));
  const words = methods.map((method) => (method === '`' ? '`|%x' : `\\b${method.replace('$', '')}\\b`));
  const patterns = [new RegExp(words.join('|')), tlsOff, ...sinks.flatMap((sink) => sink.when ?? [])];
  return (text) => patterns.some((pattern) => pattern.test(text));
}

async function readEach<T>(excerpts: Excerpt[], syntax: Syntax, read: (program: Program) => T): Promise<T[]> {
  if (excerpts.length === 0) return [];
  const parse = await parserFor(syntax.grammar);
  const deadline = performance.now() + MILLISECONDS_PER_FILE;
  return excerpts.flatMap((excerpt) => {
    const program = parseProgram(excerpt, syntax.language, parse, deadline);
    try {
      return program ? [read(program)] : [];
    } finally {
      program?.free();
    }
  });
}
