import { CST, Lexer } from 'yaml';
import type { FileChange } from '../domain/change.js';
import type { Detection } from '../review/ports/detectors.js';
import type { Source } from '../review/ports/source.js';
import { addedLines, excerptsOf, type Excerpt } from './excerpt.js';

export const WORKFLOW_PATH = /(?:^|\/)(?:\.github\/workflows\/[^/]+|action)\.ya?ml$/;

/** Event fields whose text is chosen by whoever opens an issue, comments or pushes to a fork. */
const UNTRUSTED_FIELDS = [
  /(?:issue|pull_request|discussion)\.(?:title|body)/,
  /(?:comment|review|review_comment)\.body/,
  /pull_request\.head\.(?:ref|label|repo\.(?:default_branch|description|homepage))/,
  /(?:commits\.[\d*]+|(?:workflow_run\.)?head_commit)\.(?:message|(?:author|committer)\.(?:name|email))/,
  /workflow_run\.(?:head_branch|display_title|pull_requests\.[\d*]+\.head\.ref)/,
  /pages\.[\d*]+\.(?:page_name|title)/,
];
const UNTRUSTED = new RegExp(
  `\\bgithub\\.(?:head_ref|event\\.(?:${UNTRUSTED_FIELDS.map((field) => field.source).join('|')}))\\b`,
  'i',
);
const EXPRESSION = /\$\{\{([^]{0,500}?)\}\}/g;
/** Parts of an expression that yield a boolean, or only decide what follows them. */
const TESTS = /\b(?:contains|startsWith|endsWith)\([^()]*\)|(?<![\w.*])[\w.*]+\s*(?:[=!]=|&&)|[=!]=\s*[\w.*]+/gi;

const KEY_LINE = /^\s*(?:- +)?[\w-]+:(?:\s|$)/;
const SHELL_LINE = /^\s*(?:(?:echo|printf|export|git|gh|curl|npm|npx|python3?|bash|sh)\s|if \[|\w+=|\.\/)/;
/** Under these keys, `run` is a name like any other. */
const NOT_A_STEP = new Set(['env', 'outputs', 'with', 'inputs']);

interface Script {
  line: number;
  text: string;
}

/** Finds `${{ }}` that pastes an outsider's text into the `run:` script of a workflow or a composite action. */
export async function scanWorkflow(file: FileChange, head: Source | null): Promise<Detection[]> {
  if (!WORKFLOW_PATH.test(file.path)) return [];
  const added = addedLines(file);
  if (![...added.values()].some((text) => /github[.[]/i.test(text))) return [];
  const scripts = (await excerptsOf(file, head)).flatMap(scriptsIn);
  return [...new Map(scripts.flatMap(untrustedFields))]
    .filter(([line]) => added.has(line))
    .map(([line, field]) => ({
      code: 'security:workflow-injection',
      path: file.path,
      line,
      reason: `\`${field}\` is pasted into the script before the shell reads it, so whoever writes that text can run commands with the job's token. Pass it through \`env:\` and quote the variable.`,
      conclusive: false,
    }));
}

function untrustedFields(script: Script): [line: number, field: string][] {
  const fields: [number, string][] = [];
  let { line } = script;
  let counted = 0;
  for (const { 1: expression = '', index } of script.text.matchAll(EXPRESSION)) {
    const dotted = expression.replace(/\['?([\w*]+)'?\]/g, '.$1');
    const field = UNTRUSTED.exec(dotted.replace(TESTS, ''))?.[0];
    if (!field) continue;
    const position = index + expression.search(/github/i) + '${{'.length;
    line += lineBreaks(script.text.slice(counted, position));
    counted = position;
    fields.push([line, field]);
  }
  return fields;
}

/** A hunk may open inside a script whose key is out of sight. There, only lines that read as shell count. */
function scriptsIn({ lines, firstLine, whole }: Excerpt): Script[] {
  const firstKey = whole ? 0 : lines.findIndex((text) => KEY_LINE.test(text));
  const start = firstKey < 0 ? lines.length : firstKey;
  const keyless = lines.slice(0, start).map((text, row) => ({ line: firstLine + row, text }));
  return [...keyless.filter(({ text }) => SHELL_LINE.test(text)), ...runValues(lines.slice(start), firstLine + start)];
}

/** Reads tokens, not a document: a hunk is seldom valid YAML, and the lexer does not recurse. */
function* runValues(lines: string[], firstLine: number): Generator<Script> {
  const keys: { name: string; column: number }[] = [];
  let scalar = { name: '', column: 0 };
  let awaitsScript = false;
  let isPlain = false;
  let line = firstLine;
  let column = 0;
  for (const token of new Lexer().lex(lines.join('\n'))) {
    const type: string | null = isPlain ? 'plain-scalar' : CST.tokenType(token);
    isPlain = type === 'scalar';
    if (isPlain || type === 'doc-mode' || type === 'flow-error-end') continue;
    if (type?.endsWith('-scalar')) {
      if (awaitsScript) yield { line, text: token };
      awaitsScript = false;
      scalar = { name: token.replace(/^["']|["']$/g, ''), column };
    } else if (type === 'map-value-ind') {
      while ((keys.at(-1)?.column ?? -1) >= scalar.column) keys.pop();
      awaitsScript = scalar.name === 'run' && !NOT_A_STEP.has(keys.at(-1)?.name ?? '');
      keys.push(scalar);
    }
    line += lineBreaks(token);
    column = token.includes('\n') ? token.length - token.lastIndexOf('\n') - 1 : column + token.length;
  }
}

function lineBreaks(text: string): number {
  return text.split('\n').length - 1;
}
