// Builds dist/ from nothing: `node scripts/bundle.js [folder]`.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import ncc from '@vercel/ncc';
import { minify } from 'terser';
import { copyWasm } from './copy-wasm.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = path.resolve(process.argv[2] ?? path.join(root, 'dist'));
// A fixed place, because the bundle's module ids are derived from paths.
const work = path.join(root, 'node_modules', '.cache', 'lazycoder');
const compiled = path.join(root, '.compiled');

/** One build serves both programs, so that the chunks they share are stored once. Each loads only what it needs. */
const PROGRAMS = `export const cli = () => import('./src/cli/index.js');
export const action = () => import('./src/action/index.js');
`;

const LAUNCHERS = {
  cli: "#!/usr/bin/env node\nimport { cli } from './bundle.js';\n\nawait cli();\n",
  action: "import { action } from '../cli/bundle.js';\n\nawait action();\n",
};

const DEFERRED_OIDC_CLIENT = `export const OidcClient = {
  getIDToken: async (audience) => (await import('./oidc-client.js')).OidcClient.getIDToken(audience),
};
`;

function write(file, content, options) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content, options);
}

/** A copy of a package, which the bundle takes in its place. */
function copyOf(name) {
  const folder = path.join('node_modules', name);
  cpSync(path.join(root, folder), path.join(compiled, folder), { recursive: true });
  return path.join(compiled, folder);
}

/**
 * src/domain/decode.ts tells UTF-8, UTF-16 and Latin-1 apart. jschardet's 23 MB of models only guess a text's human
 * language and choose among legacy encodings, and iconv-lite would bring the tables of every other encoding.
 */
function trimDecoders() {
  const unused = {
    jschardet: {
      'build/pipeline/language.js': 'export const fillLanguages = (_, results) => results;',
      'build/pipeline/statistical.js': 'export const scoreCandidates = () => [];',
      'build/pipeline/postprocess.js': 'export const postprocessResults = (_, results) => results;',
      'build/models/index.js': 'export const ART_LANGUAGE = null;',
    },
    'iconv-lite': { 'encodings/dbcs-data.js': 'module.exports = {};' },
  };
  for (const [name, files] of Object.entries(unused)) {
    const copy = copyOf(name);
    for (const [file, stub] of Object.entries(files)) {
      // Fails once a new version has moved the file.
      rmSync(path.join(copy, file));
      write(path.join(copy, file), stub);
    }
  }
}

/** @actions/core would load a whole HTTP library at every start, for OIDC. A copy of it waits until that is used. */
function deferOidcClient() {
  const core = copyOf('@actions/core');
  const [client, moved] = ['oidc-utils.js', 'oidc-client.js'].map((name) => path.join(core, 'lib', name));
  renameSync(client, moved);
  write(client, DEFERRED_OIDC_CLIENT);
}

/** ncc minifies only the entry. Names of classes and functions stay, since libraries and error messages use them. */
async function minified(source) {
  const options = { module: true, compress: false, keep_classnames: true, keep_fnames: true };
  // Node decodes and parses pure ASCII faster.
  return (await minify(source.toString(), { ...options, format: { ascii_only: true } })).code;
}

for (const folder of [work, compiled]) rmSync(folder, { recursive: true, force: true });
const tsc = path.join(root, 'node_modules', 'typescript', 'bin', 'tsc');
execFileSync(process.execPath, [tsc, '--noCheck', '--outDir', compiled], { cwd: root, stdio: 'inherit' });
deferOidcClient();
trimDecoders();
write(path.join(compiled, 'programs.js'), PROGRAMS);

const { code, assets } = await ncc(path.join(compiled, 'programs.js'), {
  filename: 'bundle.js',
  cache: false,
  quiet: true,
  license: 'licenses.txt',
});
for (const [name, { source }] of Object.entries({ ...assets, 'bundle.js': { source: code } }))
  write(path.join(work, 'cli', name), name.endsWith('.js') ? await minified(source) : source);
for (const [program, source] of Object.entries(LAUNCHERS))
  write(path.join(work, program, 'index.js'), source, { mode: 0o755 });
await copyWasm(path.join(work, 'wasm'));

rmSync(dist, { recursive: true, force: true });
cpSync(work, dist, { recursive: true });
for (const folder of [work, compiled]) rmSync(folder, { recursive: true });
