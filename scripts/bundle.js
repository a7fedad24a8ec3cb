// Builds dist/ from nothing: `node scripts/bundle.js [folder]`.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import ncc from '@vercel/ncc';
import { copyWasm } from './copy-wasm.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = path.resolve(process.argv[2] ?? path.join(root, 'dist'));
// A fixed place, because the bundle's module ids are derived from paths.
const work = path.join(root, 'node_modules', '.cache', 'lazycoder');
const compiled = path.join(root, '.compiled');

for (const folder of [work, compiled]) rmSync(folder, { recursive: true, force: true });
const tsc = path.join(root, 'node_modules', 'typescript', 'bin', 'tsc');
execFileSync(process.execPath, [tsc, '--noCheck', '--outDir', compiled], { cwd: root, stdio: 'inherit' });

for (const entry of ['action', 'cli']) {
  const { code, assets } = await ncc(path.join(compiled, 'src', entry, 'index.js'), {
    cache: false,
    quiet: true,
    license: 'licenses.txt',
  });
  for (const [name, { source }] of Object.entries({ ...assets, 'index.js': { source: code } })) {
    const file = path.join(work, entry, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, source);
  }
}
chmodSync(path.join(work, 'cli', 'index.js'), 0o755);
await copyWasm(path.join(work, 'wasm'));

rmSync(dist, { recursive: true, force: true });
cpSync(work, dist, { recursive: true });
for (const folder of [work, compiled]) rmSync(folder, { recursive: true });
