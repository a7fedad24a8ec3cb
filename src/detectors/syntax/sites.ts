import type { DefectCode } from '../../domain/defect-code.js';
import { nodeOf, shapeOf, type Call, type Sink, type SinkKind, type Term } from './language.js';
import type { Program } from './program.js';
import { resultOf } from './text-calls.js';

export const CODE_OF_SINK = {
  statement: 'security:sql-injection',
  clause: 'security:sql-injection',
  command: 'security:command-injection',
  words: 'security:command-injection',
  code: 'security:code-injection',
  data: 'security:unsafe-deserialization',
  stream: 'security:unsafe-deserialization',
  digest: 'security:weak-password-hash',
  connection: 'security:tls-verification-off',
} as const satisfies Record<SinkKind, DefectCode>;

/** A call that is dangerous with the wrong argument. */
export interface Site {
  kind: SinkKind;
  call: Call;
  argument: Term | undefined;
  /** The row of the option that makes it dangerous, such as `shell=True`. */
  optionRow: number | undefined;
}

/** Go puts a context or a destination before the query. */
const LEADING_ARGUMENT = /^(?:\w*[cC]tx|context\.\w+\(\)|[\w.]+\.Context\(\))$/;
const SHELL = /(?:^|[^\w.-])(?:(?:ba|z|da|k)?sh|cmd|powershell|pwsh)(?:\.exe)?\W*$/i;
const SCRIPT_FLAG = /^\W*(?:-[a-z]{0,3}c|\/c|-command)\W*$/i;
const LONGEST_TEXT = 500;
const MOST_LINKS = 30;

export function* sitesIn(program: Program): Generator<Site> {
  const sinks = program.language.sinks.map((sink) => ({ sink, methods: new Set(sink.methods.split(' ')) }));
  for (const call of program.calls) {
    if (program.isOutOfTime) return;
    for (const { sink, methods } of sinks) {
      const site = methods.has(call.method) && siteAt(call, sink, program);
      if (site) yield site;
    }
  }
}

function siteAt(call: Call, { kind, on, when, unless, alone, argument = 0 }: Sink, program: Program): Site | null {
  const matching = (pattern: RegExp) => call.args.find((term) => pattern.test(textOf(term)));
  const option = when && matching(when);
  if ((when && !option) || (unless && matching(unless)) || (on && !receiverMatches(call, on, program))) return null;
  if (alone && call.args[1] && nodeOf(call.args[1]).type !== 'pair') return null;
  const optionRow = option && nodeOf(option).startPosition.row;
  if (kind === 'words') {
    const script = shellScript(call, program);
    return script ? { kind, call, argument: script, optionRow } : null;
  }
  const given = call.args.filter((term, index) => index > 0 || !LEADING_ARGUMENT.test(textOf(term))).at(argument);
  const takesSql = kind === 'statement' || kind === 'clause';
  return { kind, call, argument: given && takesSql ? queryText(given, kind, program) : given, optionRow };
}

/** In `[text, value]` and `{ text, values }` the query comes first. `where(name: value)` has no text at all. */
function queryText(term: Term, kind: SinkKind, program: Program): Term | undefined {
  const shape = shapeOf(term, program.language);
  const first = shape.kind === 'list' ? shape.parts[0] : term;
  return kind === 'clause' && first && nodeOf(first).type === 'pair' ? undefined : first;
}

function receiverMatches({ receiver }: Call, pattern: RegExp, program: Program): boolean {
  if (!receiver) return pattern.test('');
  return pattern.test(textOf(receiver)) || pattern.test(textOf(assignedValue(receiver, program)));
}

/** The word after `sh -c`, if this call supplies it. */
function shellScript(call: Call, program: Program): Term | undefined {
  const own = call.args.flatMap((term) => wordsOf(term, program));
  const words = [...earlierArguments(call, program).flatMap((term) => wordsOf(term, program)), ...own];
  const texts = words.map((word) => textOf(assignedValue(word, program)));
  const flag = texts.findIndex((text, index) => SCRIPT_FLAG.test(text) && SHELL.test(texts[index - 1] ?? ''));
  return flag >= 0 && flag + 1 >= words.length - own.length ? words[flag + 1] : undefined;
}

/** The arguments of the calls that this one is chained to, as in `Command::new("sh").arg("-c")`. */
function earlierArguments(call: Call, program: Program): Term[] {
  const links: Call[] = [];
  let { receiver } = call;
  while (receiver && links.length < MOST_LINKS) {
    const link = shapeOf(assignedValue(receiver, program), program.language);
    if (link.kind !== 'call') break;
    links.unshift(link);
    ({ receiver } = link);
  }
  return links.flatMap((link) => link.args);
}

function wordsOf(term: Term, program: Program): Term[] {
  let shape = shapeOf(assignedValue(term, program), program.language);
  if (shape.kind === 'either' && shape.parts[0]) shape = shapeOf(shape.parts[0], program.language);
  if (shape.kind === 'call') shape = resultOf(shape);
  return shape.kind === 'list' ? shape.parts : [term];
}

/** What a variable was assigned, or else the term itself. */
function assignedValue(term: Term, program: Program): Term {
  const shape = shapeOf(term, program.language);
  if (shape.kind !== 'named') return term;
  const { writes } = program.variables.bindingOf(shape.name, shape.node);
  return writes.findLast((write) => write.effect === 'replaces')?.value ?? term;
}

function textOf(term: Term): string {
  return nodeOf(term).text.slice(0, LONGEST_TEXT);
}
