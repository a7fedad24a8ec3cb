// Lets Node load __tests__/support, whose files are TypeScript without annotations.
import { existsSync, readFileSync } from 'node:fs';

const OUTSIDE_JEST = "data:text/javascript,export const afterAll = (cleanUp) => process.on('exit', cleanUp);";

export function resolve(specifier, context, next) {
  if (specifier === '@jest/globals') return next(OUTSIDE_JEST, context);
  const typed = specifier.startsWith('.') && new URL(specifier.replace(/\.js$/, '.ts'), context.parentURL);
  return next(typed && existsSync(typed) ? typed.href : specifier, context);
}

export function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  return { format: 'module', source: readFileSync(new URL(url)), shortCircuit: true };
}
