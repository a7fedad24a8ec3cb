import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { copyWasm } from './copy-wasm.js';

const root = fileURLToPath(new URL('..', import.meta.url));

/** Compiles the sources into a temporary package, and gives `use` all the exports of these modules of `src/`. */
export async function withCompiledSources(modules, use) {
  // Below node_modules, the compiled files find their dependencies.
  const cache = path.join(root, 'node_modules', '.cache');
  mkdirSync(cache, { recursive: true });
  const folder = mkdtempSync(path.join(cache, 'compiled-sources-'));
  try {
    const tsc = path.join(root, 'node_modules', 'typescript', 'bin', 'tsc');
    execFileSync(process.execPath, [tsc, '--project', root, '--noCheck', '--outDir', folder], { stdio: 'inherit' });
    writeFileSync(path.join(folder, 'package.json'), '{ "type": "module" }');
    copyWasm(path.join(folder, 'dist', 'wasm'));
    const load = (name) => import(pathToFileURL(path.join(folder, 'src', `${name}.js`)).href);
    return await use(Object.assign({}, ...(await Promise.all(modules.map(load)))));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
