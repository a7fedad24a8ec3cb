import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const GRAMMARS = ['python', 'javascript', 'typescript', 'tsx', 'go', 'java', 'ruby', 'rust', 'c-sharp', 'php', 'cpp'];

/** The package that the grammars come from ships none of their own notices. */
const NOTICE = `Each grammar is from github.com/tree-sitter, under the MIT licence, whose text is in LICENSE.web-tree-sitter.

tree-sitter-c-sharp: Copyright (c) 2014-2023 Max Brunsfeld, Damien Guard, Amaan Qureshi, and contributors
tree-sitter-cpp, tree-sitter-go, tree-sitter-javascript: Copyright (c) 2014 Max Brunsfeld
tree-sitter-java: Copyright (c) 2017 Ayman Nadeem
tree-sitter-php: Copyright (c) 2017 Josh Vera, GitHub; Copyright (c) 2019 Max Brunsfeld, Amaan Qureshi, Christian Frøystad, Caleb White
tree-sitter-python: Copyright (c) 2016 Max Brunsfeld
tree-sitter-ruby: Copyright (c) 2016 Rob Rix
tree-sitter-rust: Copyright (c) 2017 Maxim Sokolov
tree-sitter-typescript, with tsx: Copyright (c) 2017 Max Brunsfeld
`;

const modules = fileURLToPath(new URL('../node_modules', import.meta.url));
const runtime = path.join(modules, 'web-tree-sitter');
const grammars = path.join(modules, '@vscode', 'tree-sitter-wasm');

/** Copies the tree-sitter runtime, its grammars and their licences. The bundler would corrupt them. */
export function copyWasm(toDir) {
  mkdirSync(toDir, { recursive: true });
  const copy = (from, name = path.basename(from)) => copyFileSync(from, path.join(toDir, name));
  copy(path.join(runtime, 'web-tree-sitter.js'), 'web-tree-sitter.mjs');
  copy(path.join(runtime, 'web-tree-sitter.wasm'));
  copy(path.join(runtime, 'LICENSE'), 'LICENSE.web-tree-sitter');
  for (const grammar of GRAMMARS) copy(path.join(grammars, 'wasm', `tree-sitter-${grammar}.wasm`));
  copy(path.join(grammars, 'LICENSE'), 'LICENSE.tree-sitter-wasm');
  writeFileSync(path.join(toDir, 'LICENSE.grammars'), NOTICE);
}
