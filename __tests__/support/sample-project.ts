/*
 * fixtures/sample-project as a repository whose checks are real: ESLint, tsc and node --test.
 * `main` is clean, and the checked-out branch adds one fault for each tool.
 */
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRepository, filesUnder, temporaryFolder } from './repository.js';
import { ROOT, runBuiltCli } from './run-cli.js';

export const SAMPLE_FINDINGS = [
  { tool: 'types', rule_id: 'R13', location: { file: 'src/cart.js', line: 14 } },
  { tool: 'tests', rule_id: 'R14', location: { file: 'test/cart.test.js', line: 10 } },
  { tool: 'lint', rule_id: 'R15', location: { file: 'src/cart.js', line: 8 } },
];

/** `{ path: text }` of the folder `base`, or of `change`, which holds only the files that differ. */
export function sampleFiles(folder) {
  return filesUnder(join(ROOT, 'fixtures', 'sample-project', folder));
}

/** Copies the tools from this project's own node_modules, so that no network is needed. */
export function installSampleTools(dir) {
  const install = (from) => {
    const source = join(ROOT, from);
    const target = join(dir, from);
    if (!existsSync(source) || existsSync(target)) return;
    cpSync(source, target, { recursive: true });
    for (const file of readdirSync(source, { recursive: true }).filter((name) => name.endsWith('package.json'))) {
      const { dependencies = {} } = JSON.parse(readFileSync(join(source, file), 'utf8'));
      for (const name of Object.keys(dependencies)) install(join('node_modules', name));
    }
  };
  for (const name of ['eslint', 'typescript']) install(join('node_modules', name));
}

export function createSampleProject() {
  const repository = createRepository({ ...sampleFiles('base'), '.gitignore': 'node_modules/\n' });
  const baseSha = repository.git('rev-parse', 'HEAD').trim();
  repository.git('switch', '--quiet', '--create', 'discount');
  const headSha = repository.commit(sampleFiles('change'));
  installSampleTools(repository.dir);
  return { ...repository, baseSha, headSha };
}

/** Runs the built `lazycoder checks` in a checkout. `resultFile` is what it wrote. */
export async function runChecksIn(dir, args = ['--base', 'main'], env = {}) {
  const resultFile = join(temporaryFolder(), 'checks.json');
  const { status, stdout, stderr } = await runBuiltCli(['checks', '--out', resultFile, ...args], { cwd: dir, env });
  return { status, stdout, stderr, resultFile };
}
