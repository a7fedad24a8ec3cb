import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import type * as TreeSitter from 'web-tree-sitter';
import { packagePath } from '../../install/package-root.js';
import type { Language } from './language.js';
import { cpp } from './languages/cpp.js';
import { csharp } from './languages/csharp.js';
import { go } from './languages/go.js';
import { java } from './languages/java.js';
import { javascript } from './languages/javascript.js';
import { php } from './languages/php.js';
import { python } from './languages/python.js';
import { ruby } from './languages/ruby.js';
import { rust } from './languages/rust.js';

/** Null once `deadline`, a reading of `performance.now()`, has passed. The caller deletes the tree. */
export type Parse = (text: string, deadline: number) => TreeSitter.Tree | null;

let runtime: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<string, Promise<Parse>>();

const LANGUAGES = [python, javascript, go, java, ruby, rust, csharp, php, cpp];

export interface Syntax {
  language: Language;
  grammar: string;
}

/** Loads the runtime and each grammar once, on first use. */
export function parserFor(grammar: string): Promise<Parse> {
  // Grammars are linked into one shared memory, so each waits for those before it.
  const parser = parsers.get(grammar) ?? Promise.allSettled([...parsers.values()]).then(() => loadParser(grammar));
  parsers.set(grammar, parser);
  return parser;
}

async function loadParser(grammar: string): Promise<Parse> {
  const { Parser, Language } = await (runtime ??= loadRuntime());
  const wasm = await readFile(packagePath('dist', 'wasm', `tree-sitter-${grammar}.wasm`));
  const parser = new Parser().setLanguage(await Language.load(wasm));
  return (text, deadline) => {
    const isLate = () => performance.now() > deadline;
    // A parser that was stopped would otherwise resume its last text.
    parser.reset();
    return isLate() ? null : parser.parse(text, null, { progressCallback: isLate });
  };
}

/** The bundler breaks the runtime if it inlines it, so it ships as a file. */
async function loadRuntime(): Promise<typeof TreeSitter> {
  // V8 would start to optimise a grammar after a file or two, which takes longer than a small review. This defers it.
  setFlagsFromString('--wasm-tiering-budget=500000000');
  const url = pathToFileURL(packagePath('dist', 'wasm', 'web-tree-sitter.mjs')).href;
  const loaded = (await import(/* webpackIgnore: true */ url)) as typeof TreeSitter;
  await loaded.Parser.init();
  return loaded;
}

export function syntaxOfPath(filePath: string): Syntax | undefined {
  const extension = path.posix.extname(filePath).toLowerCase();
  return LANGUAGES.flatMap((language) => {
    const grammar = language.grammars[extension];
    return grammar ? { language, grammar } : [];
  })[0];
}
