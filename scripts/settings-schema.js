// Writes config/settings.schema.json from the schema that reads the settings file: `node scripts/settings-schema.js`.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { format, resolveConfig } from 'prettier';

const root = fileURLToPath(new URL('..', import.meta.url));
const target = path.join(root, 'config', 'settings.schema.json');
// Inside node_modules, so that the compiled files find their dependencies.
const cache = path.join(root, 'node_modules', '.cache');

mkdirSync(cache, { recursive: true });
const folder = mkdtempSync(path.join(cache, 'settings-schema-'));
try {
  const tsc = path.join(root, 'node_modules', 'typescript', 'bin', 'tsc');
  execFileSync(process.execPath, [tsc, '--project', root, '--noCheck', '--outDir', folder], { stdio: 'inherit' });
  writeFileSync(path.join(folder, 'package.json'), '{ "type": "module" }');
  const { jsonSchema } = await import(pathToFileURL(path.join(folder, 'src', 'settings', 'schema.js')).href);
  const style = { ...(await resolveConfig(target)), filepath: target };
  writeFileSync(target, await format(JSON.stringify(jsonSchema()), style));
} finally {
  rmSync(folder, { recursive: true });
}
