import type { Node } from 'web-tree-sitter';
import type { Program } from './program.js';
import { CODE_OF_SINK, sitesIn, type Site } from './sites.js';
import { isStructure, readsAsSql } from './sql.js';
import { trace, type Hole } from './trace.js';

export type SyntaxCode = (typeof CODE_OF_SINK)[keyof typeof CODE_OF_SINK];

export interface Fault {
  code: SyntaxCode;
  /** The lines that bring it about: the sink, then where the text is built. */
  lines: number[];
  /** The expression to blame, if there is one. */
  culprit: string | undefined;
}

const PASSWORD = /pass(?:word|wd|phrase)(?![a-z]*_?(?:file|path|reset|token|hash|id\b))|(?<![a-z])pwd?(?![a-z])/i;
const ASKS_FOR_IT = /insecure|skip|ignore|verif|self.?signed|unsafe|trust/i;
const NOT_CODE = /string|comment|heredoc|regex|jsx_text/;

const REASONS: Record<SyntaxCode, (value: string) => string> = {
  'security:sql-injection': (value) =>
    `SQL is built from ${value} and then run, so whoever controls that text can rewrite the query. Keep the query constant and pass values as parameters.`,
  'security:command-injection': (value) =>
    `A command is built from ${value} and then run, so whoever controls that text can change what runs. Pass the program and its arguments as a list, with no shell.`,
  'security:code-injection': (value) =>
    `The code that is evaluated comes from ${value}, so whoever controls that text can run anything. Parse it as data, or choose among fixed functions.`,
  'security:unsafe-deserialization': () =>
    'This loader builds whatever objects its input names, so crafted input can run code. Use JSON or a safe loader.',
  'security:tls-verification-off': () =>
    "TLS verification is turned off, so anyone on the network path can pose as the server. Leave it on, and trust the server's certificate authority instead.",
  'security:weak-password-hash': () =>
    'A password is hashed with MD5 or SHA-1, which are fast enough to guess from a leaked hash. Use Argon2, scrypt or bcrypt.',
};

export function faultsIn(program: Program): Fault[] {
  const faults: Fault[] = [];
  for (const site of sitesIn(program)) {
    const { call, kind, optionRow } = site;
    const holes = program.isBroken(call.node, call.row) ? null : dangerAt(site, program);
    if (!holes || (kind === 'connection' && isOptIn(call.node, program))) continue;
    const sinkRows = kind === 'connection' ? [optionRow] : [call.row, optionRow];
    const rows = [...sinkRows, ...holes.flatMap((hole) => hole.splices)].filter((row) => row !== undefined);
    faults.push({ code: CODE_OF_SINK[kind], lines: rows.map((row) => program.lineOf(row)), culprit: holes[0]?.name });
  }
  return [...faults, ...tlsSettings(program)];
}

/** The holes that make a site a fault, which for some kinds are none; null when it is no fault. */
function dangerAt({ kind, argument }: Site, program: Program): Hole[] | null {
  if (kind === 'stream' || kind === 'connection') return [];
  if (!argument) return null;
  const { text, holes, names } = trace(argument, program);
  const spliced = holes.filter((hole) => hole.splices.length > 0);
  switch (kind) {
    case 'statement':
    case 'clause':
      return readsAsSql(text, kind) ? ifAny(spliced.filter((hole) => !isStructure(hole, kind))) : null;
    case 'command':
    case 'words':
      return ifAny(spliced);
    case 'code':
    case 'data':
      return ifAny(holes);
    case 'digest':
      return names.some((name) => PASSWORD.test(name)) ? ifAny(holes) : null;
  }
}

function ifAny(holes: Hole[]): Hole[] | null {
  return holes.length > 0 ? holes : null;
}

function tlsSettings(program: Program): Fault[] {
  return program.excerpt.lines.flatMap((text, index) => {
    const row = index + 1;
    const match = program.language.tlsOff.exec(text);
    if (!match || program.isOutOfTime) return [];
    const end = match.index + match[0].length;
    const node = program.root.namedDescendantForPosition({ row, column: end - 1 }, { row, column: end });
    if (!node || NOT_CODE.test(node.type) || program.isBroken(node, row) || isOptIn(node, program)) return [];
    return { code: 'security:tls-verification-off', lines: [program.lineOf(row)], culprit: undefined };
  });
}

/** Under `if (options.insecure)`, verification is off only for a user who asks for that. */
function isOptIn(node: Node, { variables }: Program): boolean {
  return variables
    .ancestorsOf(node)
    .some((outer) => ASKS_FOR_IT.test(outer.childForFieldName('condition')?.text ?? ''));
}

/** Only a plain name is quoted: any other expression could hold a secret. */
export function reasonFor({ code, culprit = '' }: Fault): string {
  return REASONS[code](/^[@$\w.]{1,40}$/.test(culprit) ? `\`${culprit}\`` : 'a value that is not constant');
}
