// Module hooks that let Node 20 import the TypeScript in src/. Types are dropped unchecked.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

// An import would first search all 9 MB of it for named exports.
const ts = createRequire(import.meta.url)('typescript');
const SOURCES = new URL('../src/', import.meta.url).href;

export function resolve(specifier, context, next) {
  const url = /^(?:\.|file:)/.test(specifier) ? new URL(specifier, context.parentURL).href : '';
  return next(url.startsWith(SOURCES) ? url.replace(/\.js$/, '.ts') : specifier, context);
}

export function load(url, context, next) {
  if (!url.startsWith(SOURCES)) return next(url, context);
  const options = { target: 'ES2023', module: 'ESNext', verbatimModuleSyntax: true };
  return { format: 'module', source: ts.transpile(readFileSync(new URL(url), 'utf8'), options), shortCircuit: true };
}
